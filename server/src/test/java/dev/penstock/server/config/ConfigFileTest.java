package dev.penstock.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.PenstockException;
import dev.penstock.spi.QueryLimits;
import dev.penstock.spi.s3.S3Access;
import dev.penstock.spi.s3.S3Disk;
import dev.penstock.spi.s3.S3Url;
import dev.penstock.spi.s3.StorageOptions;
import dev.penstock.spi.s3.StoragePolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigFileTest {
    @TempDir
    Path directory;

    @Test
    void everyKeyIsReadAndMacrosKeepTheirSpelling() throws IOException {
        ServerConfig config = read("""
                http_port: 9000
                data_dir: tables
                query_memory_mb: 4096
                macros:
                  shard: 01
                  region: no
                  suffix: ""
                """);

        assertThat(config)
                .isEqualTo(ServerConfig.defaults()
                        .withHttpPort(9000)
                        .withDataDirectory(directory.resolve("tables"))
                        .withQueries(new QueryLimits(4096L << 20))
                        .withMacros(Map.of("shard", "01", "region", "no", "suffix", "")));
    }

    @Test
    void disksAndPoliciesHaveClickHousesLayout() throws IOException {
        StorageOptions storage = read("""
                storage_configuration:
                  policies:
                    tiered:
                      volumes:
                        hot: {disk: default, max_data_part_size_bytes: 10000000000}
                        cold: {disk: [s3]}
                  disks:
                    s3: {type: s3, endpoint: "s3://data/parts/", region: eu-west-1, use_environment_credentials: true}
                """).storage();

        assertThat(storage.disks().values())
                .containsExactly(new S3Disk(
                        "s3",
                        S3Url.parse("s3://data/parts/"),
                        new S3Access(new S3Access.Environment(), Optional.of("eu-west-1"), Map.of())));
        assertThat(storage.policies().get("tiered").volumes())
                .containsExactly(
                        new StoragePolicy.Volume("hot", List.of("default"), 10_000_000_000L),
                        new StoragePolicy.Volume("cold", List.of("s3"), 0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "# Nothing yet\n", "---\n", "macros:\n"})
    void whatIsLeftOutHasItsDefault(String text) throws IOException {
        assertThat(read(text)).isEqualTo(ServerConfig.defaults());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '>', textBlock = """
            data_dir: a|http_prot: 1          > line 2: unknown key http_prot. Maybe you meant http_port
            colour: red                       > unknown key colour. The keys are http_port, data_dir
            http_port: 70000                  > expected a whole number from 0 to 65535
            query_memory_mb: 1G               > query_memory_mb cannot be '1G'
            data_dir:                         > data_dir needs one plain value
            macros: [a]                       > macros must hold lines of the form name: value
            macros:|  a: &x 1|  b: *x         > macro b needs one plain value
            http_port: 1|http_port: 2         > Duplicate field 'http_port'
            http_port: 1|---|http_port: 2     > a second document
            data_dir: "open                   > found unexpected end of stream
            keeper: http://a                  > is no address of ZooKeeper
            replica: a/b                      > replica cannot be 'a/b'
            timezone: Europe/Berln            > line 1: timezone must be a name such as Europe/Berlin
            kafka:|  sasl_pasword: x          > is unknown or not allowed. Maybe you meant sasl_password
            kafka:|  security_protocol: tls   > line 2: security_protocol must be PLAINTEXT or SSL
            named_collections:|  a:|    b: 1  > line 3: Setting b is unknown
            named_collections:|  a:|    secret_access_key: hunter2|    b: 1 > line 4: Setting b is unknown
            storage_configuration:|  disks:|    a: {type: s3, endpoint: x} > line 3: A URL of S3 must look like
            storage_configuration:|  disks:|    default: {type: s3}         > other than default
            storage_configuration:|  disks:|    a: {secret_access_key:hunter2} > unknown key secret_access_key...
            storage_configuration:|  policies:|    p: {volumes: {v: {disk: a}}} > policy p names the disk a, which is not among the disks
            listen_hots: a                    > unknown key listen_hots. Maybe you meant listen_host
            users:|  a:|    read_only: true   > line 3: unknown key read_only. Maybe you meant readonly
            users:|  a: {readonly: yes}       > readonly cannot be 'yes': expected true or false
            users:|  a: {password: hunter2}   > a plain password is not accepted
            users:|  a: {password:hunter2}    > unknown key password...
            users:|  a: hunter2               > user a must hold lines
            users: {"a:hunter2"}              > a user's name has up to 100 letters
            users:|  a: {password_hash: hunter2}       > must be a line that `penstock hash-password` printed
            users:|  a: {password_sha256_hex: hunter2} > must be 64 hexadecimal digits
            tls: {certficate: a}              > unknown key certficate. Maybe you meant certificate
            tls: {certificate: a}             > certificate and key go together
            tls: {key: -----BEGIN hunter2}    > key must be the path of a PEM file
            allowed_hosts: [a, "http://b"]    > cannot be 'http://b': expected a name without a scheme
            allowed_origins: "*"              > cannot be '*': expected https://host[:port]
            kafka:|  consumr: {a: b}          > unknown key consumr. Maybe you meant consumer
            kafka: {sasl_password:hunter2}    > kafka.sasl_password... needs one plain value
            just words                        > the file must hold lines
            """)
    void aMistakeIsOneLineThatNamesThePlace(String lines, String message) {
        assertThatThrownBy(() -> read(lines.replace('|', '\n')))
                .isInstanceOf(PenstockException.class)
                .hasMessageStartingWith(directory.resolve("server.yaml") + ", line ")
                .hasMessageContaining(message)
                .hasMessageNotContainingAny("\n", "hunter2");
    }

    private ServerConfig read(String text) throws IOException {
        return ConfigFile.read(Files.writeString(directory.resolve("server.yaml"), text));
    }
}

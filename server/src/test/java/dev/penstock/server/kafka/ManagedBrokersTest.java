package dev.penstock.server.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.sandbox.KafkaSandbox;
import dev.penstock.server.cli.Main;
import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.ChildProcess;
import dev.penstock.server.testing.FakeAws;
import dev.penstock.server.testing.Identity;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kerby.kerberos.kerb.KrbException;
import org.apache.kerby.kerberos.kerb.server.SimpleKdcServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A broker that demands Kerberos or AWS's IAM, a real KDC, and a server process whose config has a named collection for each
 * way to log in. The process gets its keys, its region and the address of STS from its environment, and may not ask the
 * instance's metadata service. Each secret holds "hush".
 */
@Tag("slow")
@Tag("soak")
class ManagedBrokersTest {
    private static final String KERBEROS =
            "security_protocol: sasl_plaintext, sasl_mechanism: GSSAPI, sasl_kerberos_principal: ";
    private static final String IAM =
            "security_protocol: sasl_ssl, sasl_mechanism: AWS_MSK_IAM, ssl_ca_location: ca.pem";
    private static final String ROLE = IAM + ", sasl_aws_role_arn: '" + FakeAws.ROLE + "', sasl_aws_role_external_id: ";

    private static final Map<String, String> COLLECTIONS = Map.ofEntries(
            Map.entry("kerberos", KERBEROS + "penstock, sasl_kerberos_keytab: penstock.keytab"),
            Map.entry("revoked", KERBEROS + "revoked, sasl_kerberos_keytab: revoked.keytab"),
            Map.entry("no_keytab", KERBEROS + "penstock, sasl_kerberos_keytab: missing.keytab"),
            Map.entry(
                    "other_service",
                    KERBEROS + "penstock, sasl_kerberos_keytab: penstock.keytab, sasl_kerberos_service_name: other"),
            Map.entry("environment", IAM),
            Map.entry("profile", IAM + ", sasl_aws_profile: loader"),
            Map.entry("assumed", ROLE + FakeAws.EXTERNAL_ID),
            Map.entry("wrong_secret", IAM + ", sasl_aws_profile: mistaken"),
            Map.entry("denied_role", ROLE + "stranger"),
            Map.entry("ambiguous", ROLE + "stranger, sasl_aws_profile: loader"),
            Map.entry("unencrypted", "security_protocol: sasl_plaintext, sasl_mechanism: AWS_MSK_IAM"));

    @TempDir
    static Path directory;

    private static SimpleKdcServer kdc;
    private static FakeAws aws;
    private static KafkaSandbox kafka;
    private static Broker broker;
    private static ChildProcess server;
    private static Sql sql;

    @BeforeAll
    static void start() throws Exception {
        // The client names the broker's principal by what its address resolves to.
        String brokerPrincipal = "kafka/" + InetAddress.getAllByName("127.0.0.1")[0].getHostName();
        startKdc(brokerPrincipal);
        aws = new FakeAws();
        Identity identity = Identity.generate(directory, "broker");
        Files.writeString(directory.resolve("ca.pem"), identity.certificate());
        kafka = KafkaSandbox.start(
                directory.resolve("kafka"),
                0,
                List.of("SASL_SSL", "SASL_PLAINTEXT"),
                Map.of(
                        "ssl.keystore.type", "PEM",
                        "ssl.keystore.certificate.chain", identity.certificate(),
                        "ssl.keystore.key", identity.key(),
                        "sasl.kerberos.service.name", "kafka",
                        "listener.name.sasl_plaintext.sasl.enabled.mechanisms", "GSSAPI",
                        "listener.name.sasl_plaintext.gssapi.sasl.jaas.config",
                                "com.sun.security.auth.module.Krb5LoginModule required refreshKrb5Config=true useKeyTab=true storeKey=true keyTab=\"%s\" principal=\"%s\";"
                                        .formatted(directory.resolve("broker.keytab"), brokerPrincipal),
                        "listener.name.sasl_ssl.sasl.enabled.mechanisms", "AWS_MSK_IAM",
                        "listener.name.sasl_ssl.aws_msk_iam.sasl.jaas.config",
                                "org.apache.kafka.common.security.plain.PlainLoginModule required;"));
        broker = new Broker(kafka.address());
        broker.createTopic("events", 1);
        broker.produce("events", 0, List.of("1", "2", "3"));
        startServer();
    }

    private static void startKdc(String brokerPrincipal) throws IOException, KrbException {
        kdc = new SimpleKdcServer();
        kdc.setWorkDir(directory.toFile());
        kdc.setKdcHost("127.0.0.1");
        kdc.setAllowUdp(false);
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            kdc.setKdcTcpPort(free.getLocalPort());
        }
        kdc.init();
        kdc.start();
        kdc.createAndExportPrincipals(directory.resolve("broker.keytab").toFile(), brokerPrincipal);
        kdc.createAndExportPrincipals(directory.resolve("penstock.keytab").toFile(), "penstock");
        kdc.createAndExportPrincipals(directory.resolve("revoked.keytab").toFile(), "revoked");
        kdc.deletePrincipal("revoked");
    }

    private static void startServer() throws IOException {
        StringBuilder config = new StringBuilder("http_port: 0\ndata_dir: data\nnamed_collections:\n");
        COLLECTIONS.forEach((name, keys) -> config.append("  %s: {kafka_broker_list: '%s', kafka: {%s}}\n"
                .formatted(name, kafka.address(keys.contains("sasl_ssl") ? "SASL_SSL" : "SASL_PLAINTEXT"), keys)));
        Files.writeString(directory.resolve("server.yaml"), config);
        Path profiles = Files.writeString(directory.resolve("profiles"), """
                [loader]
                aws_access_key_id = LOADER
                aws_secret_access_key = LOADER-hush
                [mistaken]
                aws_access_key_id = MISTAKEN
                aws_secret_access_key = wrong-hush
                """);
        server = ChildProcess.start(
                directory,
                Map.of(
                        "JAVA_TOOL_OPTIONS",
                        "-Djava.security.krb5.conf=krb5.conf",
                        "AWS_EC2_METADATA_DISABLED",
                        "true",
                        "AWS_ENDPOINT_URL_STS",
                        aws.stsUrl(),
                        "AWS_REGION",
                        FakeAws.REGION,
                        "AWS_ACCESS_KEY_ID",
                        "MACHINE",
                        "AWS_SECRET_ACCESS_KEY",
                        "MACHINE-hush",
                        "AWS_SHARED_CREDENTIALS_FILE",
                        profiles.toString(),
                        "AWS_CONFIG_FILE",
                        Files.createFile(directory.resolve("aws-config")).toString()),
                Main.class,
                "server",
                "--config",
                "server.yaml");
        sql = new Sql(URI.create(server.awaitOutput("is ready at (\\S+) ")));
        // On a busy machine, loading AWS's classes can outlast the first call to Kafka.
        await().atMost(Duration.ofSeconds(60))
                .until(() -> sql.post(count("environment")).succeeded());
    }

    @AfterAll
    static void stop() throws IOException, KrbException {
        server.close();
        broker.close();
        kafka.close();
        aws.close();
        kdc.stop();
        assertThat(server.errors()).doesNotContain("hush");
    }

    @ParameterizedTest
    @ValueSource(strings = {"kerberos", "environment"})
    void aTableWritesAndConsumes(String collection) throws IOException {
        broker.createTopic(collection, 1);
        sql.run(
                "CREATE TABLE %s (n UInt32) ENGINE = Kafka(%1$s, kafka_topic_list = '%1$s', kafka_group_name = '%1$s', kafka_format = 'CSV', kafka_flush_interval_ms = 500)"
                        .formatted(collection));
        sql.run("CREATE MATERIALIZED VIEW %s_rows ENGINE = MergeTree ORDER BY n AS SELECT n FROM %1$s"
                .formatted(collection));

        sql.run("INSERT INTO " + collection + " SELECT number FROM numbers(100)");
        sql.run("SYSTEM SYNC KAFKA " + collection);

        assertThat(sql.run("SELECT count(), uniqExact(n) FROM " + collection + "_rows"))
                .isEqualTo("100\t100");
    }

    @ParameterizedTest
    @CsvSource({"environment, MACHINE", "profile, LOADER", "assumed, " + FakeAws.ROLE_KEY})
    void iamSignsWithTheIdentityThatTheConfigChooses(String collection, String key) {
        assertThat(sql.run(count(collection))).isEqualTo("3");
        assertThat(aws.admitted()).contains(key);
    }

    @ParameterizedTest
    @CsvSource({
        "revoked, Client not found in Kerberos database",
        "no_keytab, Cannot read sasl_kerberos_keytab",
        "other_service, that the KDC knows the principal other/HOST",
        "wrong_secret, Access denied",
        "denied_role, The role cannot be assumed",
        "ambiguous, not both",
        "unencrypted, needs security_protocol sasl_ssl"
    })
    void whatKeepsATableOutIsNamed(String collection, String cause) {
        assertThat(sql.post(count(collection)).text()).contains(cause).doesNotContain("hush");
    }

    private static String count(String collection) {
        return "SELECT count() FROM kafka(%s, 'events', 'CSV', 'n UInt32')".formatted(collection);
    }
}

package dev.penstock.internal.table.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.EngineOptions;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.testing.TestEngine;
import dev.penstock.spi.s3.MemoryObjectStores;
import dev.penstock.spi.s3.ObjectStores;
import dev.penstock.spi.s3.S3Access;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class S3FunctionTest {

    private static final String BUCKET = "http://127.0.0.1:1/bucket/";
    private static final S3Access.Keys KEYS = new S3Access.Keys("id", "secret", Optional.empty());

    private final MemoryObjectStores objects = new MemoryObjectStores();
    private final List<S3Access.Credentials> used = new CopyOnWriteArrayList<>();
    private final AtomicInteger uploadsLeft = new AtomicInteger(-1);
    private TestEngine engine;

    @BeforeAll
    void start(@TempDir Path directory) {
        ObjectStores faulty =
                objects.withFaults(request -> request.equals("PutObject") && uploadsLeft.getAndDecrement() == 0
                        ? MemoryObjectStores.Fault.FAILURE
                        : MemoryObjectStores.Fault.NONE);
        EngineOptions lone = EngineOptions.lone(directory, 1L << 30);
        engine = new TestEngine(new EngineOptions(
                directory,
                lone.queries(),
                lone.profile(),
                lone.cluster(),
                new KafkaConfig(
                        Map.of(),
                        Map.of(
                                "lake",
                                Map.of("url", BUCKET + "lake", "access_key_id", "id", "secret_access_key", "secret"))),
                lone.backupDirectory(),
                lone.logs(),
                lone.users(),
                lone.storage().using((url, access) -> {
                    used.add(access.credentials());
                    return faulty.open(url, access);
                })));
    }

    @AfterAll
    void stop() {
        engine.close();
    }

    private String run(String statement) {
        used.clear();
        return engine.run(statement.replace("$", BUCKET));
    }

    private void assertSigns(String arguments, S3Access.Credentials expected) {
        assertThat(run("SELECT * FROM s3(" + arguments + ")")).as(arguments).isEqualTo("1");
        assertThat(used).as(arguments).containsOnly(expected);
    }

    @Test
    void onlyTheGivenKeysSign() {
        run("INSERT INTO FUNCTION s3('$lake/one.csv') SELECT 1");

        assertSigns("'$lake/one.csv'", new S3Access.Anonymous());
        assertSigns("'$lake/one.csv', 'CSV', 'n UInt8', 'none'", new S3Access.Anonymous());
        assertSigns("'$lake/one.csv', NOSIGN, CSV", new S3Access.Anonymous());
        assertSigns("'$lake/one.csv', 'id', 'secret'", KEYS);
        assertSigns("'$lake/one.csv', 'id', 'secret', 'auto', 'n UInt8'", KEYS);
        assertSigns(
                "'$lake/one.csv', 'id', 'secret', 'token', 'CSV'",
                new S3Access.Keys("id", "secret", Optional.of("token")));
        assertSigns("lake, filename = 'one.csv'", KEYS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            '$a.csv', use_environment_credentials = 1          | own credentials
            '$a.csv', extra_credentials(role_arn = 'r')        | not supported
            '$a.csv', 'id'                                     | a key id with its secret
            '$a.csv?versionId=1'                               | no parameters
            '$absent.csv'                                      | There is no object
            lake, url = '$other/a.csv'                         | does not let a call set url
            lake, filename = 'a.csv', headers('x-amz-acl' = 'a') | does not let a call set headers
            lake, filename = '{a,%2E%2E}/a.csv'                | between its slashes
            lake, filename = 'a.csv', formt = 'CSV'            | does not let a call set formt
            """)
    void refuses(String arguments, String cause) {
        assertThatThrownBy(() -> run("SELECT * FROM s3(" + arguments + ")")).hasMessageContaining(cause);
    }

    @Test
    void anExistingObjectIsReplacedOnlyWhenAsked() {
        String insert = "INSERT INTO FUNCTION s3('$kept/a.parquet') SELECT ";
        run(insert + "1 AS n");

        assertThatThrownBy(() -> run(insert + "2 AS n")).hasMessageContaining("s3_truncate_on_insert");
        run(insert + "3 AS n SETTINGS s3_truncate_on_insert = 1");
        run(insert + "4 AS n SETTINGS s3_create_new_file_on_insert = 1");
        assertThat(run("SELECT _path, n FROM s3('$kept/*')"))
                .isEqualTo("bucket/kept/a.1.parquet\t4\nbucket/kept/a.parquet\t3");
    }

    @Test
    void aFailureAmongTheUploadsSaysWhatStays() {
        uploadsLeft.set(1);

        assertThatThrownBy(
                        () -> run("INSERT INTO FUNCTION s3('$some/{_partition_id}.csv', CSV, 's String') PARTITION BY s"
                                + " SETTINGS s3_truncate_on_insert = 1 VALUES ('taken'), ('refused')"))
                .hasMessageContaining("1 of the 2 files had been written");
        assertThat(objects.keys()).filteredOn(key -> key.contains("some/")).hasSize(1);
    }
}

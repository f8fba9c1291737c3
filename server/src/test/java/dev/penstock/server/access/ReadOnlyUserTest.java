package dev.penstock.server.access;

import static dev.penstock.server.testing.SecuredReplicas.READER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.SecuredReplicas;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadOnlyUserTest {
    private static final SecuredReplicas REPLICAS = SecuredReplicas.get();
    private static final String DATABASE = Fixture.uniqueName();

    /** Stands where a broker and a registry would, to see whether anything calls. */
    private static ServerSocketChannel outside;

    @BeforeAll
    static void createTables() throws IOException {
        outside = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        outside.configureBlocking(false);
        Stream.of(
                        "CREATE DATABASE $d",
                        "CREATE TABLE $d.t ENGINE = MergeTree ORDER BY n AS SELECT 7 AS n",
                        "CREATE TABLE $d.queue (n UInt8) ENGINE = Kafka('$outside', 't', 'g', 'CSV')")
                .forEach(statement -> REPLICAS.run(0, filled(statement)));
    }

    @AfterAll
    static void dropTables() throws IOException {
        REPLICAS.run(0, filled("DROP DATABASE $d"));
        outside.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO $d.t VALUES (1)",
                "INSERT INTO $d.t SELECT 1 SETTINGS readonly = 0",
                "INSERT INTO $d.queue VALUES (1)",
                "CREATE TABLE $d.u ON CLUSTER my_cluster (n UInt8) ENGINE = MergeTree ORDER BY n",
                "CREATE NAMED COLLECTION c AS kafka_format = 'CSV'",
                "ALTER TABLE $d.t DELETE WHERE 1",
                "TRUNCATE TABLE $d.t",
                "OPTIMIZE TABLE $d.t",
                "DROP DATABASE $d",
                "BACKUP DATABASE $d TO File('b')",
                "RESTORE DATABASE $d AS other FROM File('b')",
                "SYSTEM STOP MERGES",
                "SYSTEM SYNC KAFKA $d.queue",
                "SELECT * FROM kafka('$outside', 't')",
                "SELECT 1 WHERE 1 IN (SELECT n FROM kafka('$outside', 't', 'CSV', 'n UInt8'))",
                "SELECT (SELECT count() FROM kafka('$outside', 't'))",
                "DESCRIBE kafka('$outside', 't')",
                "KILL QUERY WHERE query_id IN (SELECT s FROM kafka('$outside', 't', 'CSV', 's String'))",
                "SELECT * FROM $d.queue SETTINGS stream_like_engine_allow_direct_select = 1",
                "SELECT 1 AS n SETTINGS format_avro_schema_registry_url = 'http://$outside' FORMAT AvroConfluent",
                "SHOW TABLES FORMAT AvroConfluent SETTINGS format_avro_schema_registry_url = 'http://$outside'",
                "SET format_avro_schema_registry_url = 'http://$outside'"
            })
    void itChangesNothingAndMakesTheServerCallNobody(String statement) throws IOException {
        Answer answer = REPLICAS.post(READER, filled(statement));

        assertThat(answer.text()).contains("(READONLY)");
        assertThat(outside.accept()).isNull();
        assertThat(REPLICAS.post(READER, filled("SELECT n FROM $d.t")).text()).isEqualTo("7\n");
    }

    @Test
    void aRegistryInTheUrlIsRefusedToo() throws IOException {
        Sql sql = new Sql(REPLICAS.url(0)).with("format_avro_schema_registry_url", filled("http://$outside"));

        assertThat(REPLICAS.post(READER, sql, "SELECT 1 AS n FORMAT ProtobufConfluent")
                        .errorName())
                .isEqualTo("READONLY");
        assertThat(outside.accept()).isNull();
    }

    @Test
    void itSeesNoSecretOfARunningStatement() {
        assertThat(REPLICAS.post(READER, "SELECT query FROM system.processes -- password = 'hunter2'")
                        .text())
                .contains("SELECT query")
                .doesNotContain("hunter2");
    }

    private static String filled(String statement) {
        return statement
                .replace("$d", DATABASE)
                .replace("$outside", "127.0.0.1:" + outside.socket().getLocalPort());
    }
}

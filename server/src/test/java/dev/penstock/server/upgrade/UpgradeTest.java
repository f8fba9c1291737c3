package dev.penstock.server.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.sandbox.KafkaSandbox;
import dev.penstock.server.PenstockServer;
import dev.penstock.server.config.ClusterConfig;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import dev.penstock.spi.QueryLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The data directories, ZooKeeper roots and backups of {@link Released} are read back whole, written to, merged and opened
 * again. Their broker comes with them, so the stored positions are tried on the topic that they were made for. They stand
 * after its messages 1 to 6 and "seven", and 8 to 11 and "twelve" have come since.
 */
@Tag("slow")
class UpgradeTest {
    private static final String ITEMS = """
            2\tfine saw\t['steel','wood']\t19.9\t2\t7
            4\trope\t['hemp']\t3\t1\t7
            11\tlong nail\t['iron']\t0.08\t2\t500""";
    private static final String TOTALS =
            "SELECT part, sumMerge(total), uniqMerge(ids), quantileMerge(middle) FROM totals GROUP BY part ORDER BY part";
    private static final String LETTERS =
            "SELECT raw_message FROM system.dead_letter_queue WHERE database = 'shop' ORDER BY 1";

    @TempDir
    static Path brokerDirectory;

    private static KafkaSandbox kafka;

    @TempDir
    Path directory;

    @BeforeAll
    static void startBroker() throws IOException {
        Released.unpack(brokerDirectory, "kafka");
        kafka = KafkaSandbox.start(brokerDirectory.resolve("kafka"), 0);
    }

    @AfterAll
    static void stopBroker() throws IOException {
        kafka.close();
    }

    @Test
    void aLoneNodeAndItsBackup() throws IOException {
        Released.unpack(directory, "lone", "backups");
        ServerConfig config = lone("lone");
        try (PenstockServer server = start(config)) {
            assertAsReleased(shop(server));
            assertHasCollection(shop(server));
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(config.dataDirectory())))
                    .isEqualTo("rwx------");
            goOn(shop(server));
        }
        try (PenstockServer server = start(config)) {
            assertWentOn(shop(server));
        }
        assertRestores("lone");
    }

    @Test
    void aClusterAndItsBackup() throws IOException {
        Released.unpack(directory, "keeper", "1-a", "1-b", "backups");
        try (TestCluster cluster = new TestCluster(directory)) {
            try (PenstockServer first = start(cluster.config("1/a"));
                    PenstockServer second = start(cluster.config("1/b"))) {
                for (Sql sql : List.of(shop(first), shop(second))) {
                    assertAsReleased(sql);
                    assertHasCollection(sql);
                }
                shop(second).run("ALTER TABLE items ON CLUSTER my_cluster MODIFY COMMENT 'upgraded'");
                assertThat(shop(first).run("SELECT comment FROM system.tables WHERE name = 'items'"))
                        .isEqualTo("upgraded");
                goOn(shop(first));
                Stream.of("orders", "items", "totals")
                        .forEach(table -> shop(second).run("SYSTEM SYNC REPLICA " + table));
            }
            try (PenstockServer second = start(cluster.config("1/b"))) {
                assertWentOn(shop(second));
            }
        }
        assertRestores("cluster");
    }

    @Test
    void aClusterWithoutASecret() throws IOException {
        Released.unpack(directory, "keeper", "open");
        try (TestCluster cluster = new TestCluster(directory)) {
            ServerConfig config = lone("open")
                    .withCluster(ClusterConfig.NONE
                            .with("keeper", cluster.keeper() + "/open")
                            .with("cluster", "my_cluster"));
            try (PenstockServer server = start(config)) {
                assertHasCollection(shop(server));
                shop(server).run("INSERT INTO orders VALUES (1, 1)");
                assertThat(shop(server).run("SELECT * FROM orders")).isEqualTo("1\t1");
            }
        }
    }

    /** Such a backup does not say who read its group. */
    @Test
    void aClustersBackupIsRefusedWhereAnotherShardMayHaveReadItsGroup() throws IOException {
        Released.unpack(directory, "backups");
        try (TestCluster cluster = new TestCluster(directory, "2/b");
                PenstockServer server = start(cluster.config("1/a"))) {
            Sql sql = new Sql(server.url());
            sql.run("CREATE NAMED COLLECTION cloud AS kafka_broker_list = '{brokers}'");

            assertThat(sql.post("RESTORE DATABASE shop FROM File('cluster')").text())
                    .contains("also read by replica b of shard 2");
        }
    }

    /** The original has moved the group on by now, and the backup's positions still win. */
    private void assertRestores(String backup) throws IOException {
        ServerConfig config = lone("restored");
        try (PenstockServer server = start(config)) {
            new Sql(server.url()).run("CREATE NAMED COLLECTION cloud AS kafka_broker_list = '{brokers}'");
            new Sql(server.url()).run("RESTORE DATABASE shop FROM File('" + backup + "')");
            Sql sql = shop(server);
            assertAsReleased(sql);
            assertThat(sql.run("SELECT count(), sum(id) FROM orders")).isEqualTo("6\t21");
            assertThat(sql.run(TOTALS)).isEqualTo("0\t12\t3\t4\n1\t9\t3\t3");
            assertThat(sql.run(LETTERS)).isEqualTo("seven");
            sql.run("SYSTEM START queue");
            goOn(sql);
        }
        try (PenstockServer server = start(config)) {
            assertWentOn(shop(server));
        }
    }

    /** All that the Kafka table, which may be reading already, does not change. */
    private static void assertAsReleased(Sql sql) {
        assertThat(sql.run("SELECT comment FROM system.databases WHERE name = 'shop'"))
                .isEqualTo("a shop");
        assertThat(sql.run("SELECT name FROM system.tables WHERE database = 'shop' AND name NOT LIKE '.%' ORDER BY 1")
                        .lines())
                .containsExactly(
                        "collected",
                        "current",
                        "items",
                        "load",
                        "map",
                        "names",
                        "orders",
                        "queue",
                        "secured",
                        "totals");
        assertThat(sql.run("SELECT * FROM items FINAL ORDER BY k")).isEqualTo(ITEMS);
        assertThat(sql.run("SELECT * FROM map ORDER BY k")).isEqualTo("a/b\t1\nc\t2");
        assertThat(sql.run("SELECT dictGet('shop.names', 'name', toUInt64(11))"))
                .isEqualTo("long nail");
        assertThat(sql.run("SHOW CREATE TABLE secured"))
                .contains("kafka_sasl_password", "loader", "[HIDDEN]@127.0.0.1:1")
                .doesNotContain("made-up");
    }

    private static void assertHasCollection(Sql sql) {
        assertThat(sql.run("SELECT mapKeys(collection) FROM system.named_collections WHERE name = 'cloud'"))
                .contains("kafka_broker_list", "kafka_sasl_password");
        assertThat(sql.post("ALTER TABLE collected MODIFY SETTING kafka_sasl_password = ''")
                        .text())
                .contains("NOT OVERRIDABLE");
    }

    private static void goOn(Sql sql) {
        sql.run("SYSTEM SYNC KAFKA queue");
        sql.run("INSERT INTO items SETTINGS insert_deduplication_token = 'once' VALUES (12, 'repeated', [], 0, 1, 0)");
        sql.run("INSERT INTO items VALUES (5, 'file', [], 4.5, 1, 9)");
        sql.run("ALTER TABLE items ATTACH PARTITION 2");
        sql.run("INSERT INTO map VALUES ('c', 3)");
        Stream.of("orders", "items", "totals").forEach(table -> sql.run("OPTIMIZE TABLE " + table + " FINAL"));
        assertWentOn(sql);
    }

    private static void assertWentOn(Sql sql) {
        sql.run("SYSTEM SYNC KAFKA queue");
        assertThat(sql.run("SELECT arraySort(groupArray(id)) FROM orders")).isEqualTo("[1,2,3,4,5,6,8,9,10,11]");
        assertThat(sql.run(TOTALS)).isEqualTo("0\t30\t5\t6\n1\t29\t5\t5");
        // The released states, the view's new ones and a query's own all hash a value in the same way.
        assertThat(
                        sql.run(
                                "SELECT uniqMerge(ids) FROM (SELECT ids FROM totals UNION ALL SELECT uniqState(id) FROM orders)"))
                .isEqualTo("10");
        assertThat(sql.run(LETTERS)).isEqualTo("seven\ntwelve");
        assertThat(sql.run("SELECT * FROM items WHERE k NOT IN (5, 21) ORDER BY k"))
                .isEqualTo(ITEMS);
        assertThat(sql.run("SELECT name FROM items WHERE k IN (5, 21) ORDER BY k"))
                .isEqualTo("file\nglue");
        assertThat(sql.run("SELECT * FROM map ORDER BY k")).isEqualTo("a/b\t1\nc\t3");
    }

    private ServerConfig lone(String name) {
        return ServerConfig.defaults()
                .withHttpPort(0)
                .withDataDirectory(directory.resolve(name))
                .withQueries(new QueryLimits(256L << 20))
                .withBackupDirectory(directory.resolve("backups"));
    }

    private static PenstockServer start(ServerConfig config) throws IOException {
        return PenstockServer.start(config.withMacros(Map.of("brokers", kafka.address())));
    }

    private static Sql shop(PenstockServer server) {
        return new Sql(server.url()).with("database", "shop");
    }
}

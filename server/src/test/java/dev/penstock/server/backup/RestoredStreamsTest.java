package dev.penstock.server.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.PenstockServer;
import dev.penstock.server.config.ClusterConfig;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Restored Kafka tables, against the real broker. */
@Tag("slow")
class RestoredStreamsTest {
    private static final String KEEPER_MODE = " SETTINGS kafka_keeper_path = '/{database}', kafka_replica_name = 'r',";

    @TempDir
    Path directory;

    private final Broker broker = Fixture.broker();
    private final String name = Fixture.uniqueName();
    private final String backUp = "BACKUP DATABASE %s TO File('%1$s')".formatted(name);
    private final String restore = "RESTORE DATABASE %s FROM File('%1$s')".formatted(name);
    private int produced;

    @ParameterizedTest
    @ValueSource(strings = {" SETTINGS", KEEPER_MODE})
    void aFreshServerGoesOnFromTheBackupThoughTheGroupHasMovedOn(String mode) throws Exception {
        Sql origin = Fixture.sql();
        createPipeline(origin, mode);
        produce();
        assertWhole(origin, name);
        FutureTask<String> backup = new FutureTask<>(() -> origin.run(backUp));
        produce();
        new Thread(backup).start();
        while (!backup.isDone()) {
            produce();
        }
        assertThat(backup.get()).endsWith("BACKUP_CREATED");
        broker.admin()
                .createPartitions(Map.of(name, NewPartitions.increaseTo(2)))
                .all()
                .get();
        produce();
        try (Broker knowingBoth = new Broker(broker.address())) {
            knowingBoth.produce(name, 1, nextMessages());
        }
        origin.run("DETACH TABLE " + name + ".queue");
        origin.run("ATTACH TABLE " + name + ".queue");
        assertWhole(origin, name);
        origin.run("DROP DATABASE " + name);
        Map<TopicPartition, Long> movedOn = broker.groupOffsets(name);

        try (PenstockServer server = secondServer()) {
            new Sql(server.url()).run(restore);
        }
        try (PenstockServer server = secondServer()) {
            Sql fresh = new Sql(server.url());
            assertThat(fresh.post("SYSTEM SYNC KAFKA " + name + ".queue").text())
                    .contains("It is stopped");
            assertThat(broker.groupOffsets(name)).isEqualTo(movedOn);
            assertThat(broker.admin()
                            .describeConsumerGroups(List.of(name))
                            .all()
                            .get()
                            .get(name)
                            .members())
                    .isEmpty();

            fresh.run("SYSTEM START " + name + ".queue");
            assertWhole(fresh, name);
        }

        // The first server still has later positions, and its letters.
        origin.run(restore);
        origin.run("SYSTEM START " + name + ".queue");
        assertWhole(origin, name);
        origin.run("DROP DATABASE " + name);
    }

    @ParameterizedTest
    @ValueSource(strings = {" SETTINGS", KEEPER_MODE})
    void aCopyBesideItsOriginalReadsEverythingToo(String mode) throws IOException {
        Sql sql = Fixture.sql();
        String copy = name + "b";
        createPipeline(sql, mode);
        produce();
        assertWhole(sql, name);
        sql.run(backUp);
        produce();

        sql.run("RESTORE DATABASE %s AS %s FROM File('%1$s')".formatted(name, copy));
        sql.run("SYSTEM START " + copy + ".queue");

        assertWhole(sql, copy);
        assertWhole(sql, name);
        assertThat(sql.run(
                        "SELECT uniqExact(table_uuid) FROM system.dead_letter_queue WHERE database = '" + copy + "'"))
                .isEqualTo("1");
        Stream.of(name, copy).forEach(database -> sql.run("DROP DATABASE " + database));
    }

    @ParameterizedTest
    @ValueSource(strings = {" SETTINGS", KEEPER_MODE})
    void aCopyOnASecondServerStartsOnlyInAGroupOfItsOwn(String mode) throws IOException {
        Sql origin = Fixture.sql();
        createPipeline(origin, mode);
        produce();
        assertWhole(origin, name);
        origin.run(backUp);
        produce();
        try (PenstockServer server = secondServer()) {
            Sql copy = new Sql(server.url());
            copy.run(restore);
            String start = "SYSTEM START " + name + ".queue";

            assertThat(copy.post(start).text())
                    .contains("stays stopped", "Penstock-" + name + "-queue", "kafka_group_name");
            origin.run("SYSTEM STOP " + name + ".queue");
            assertThat(copy.post(start.replace("START", "START ON CLUSTER c")).text())
                    .contains("stays stopped");
            origin.run(start);

            copy.run("ALTER TABLE %s.queue MODIFY SETTING kafka_group_name = '%1$s_copy'".formatted(name));
            copy.run(start);
            produce();
            assertWhole(copy, name);
            assertWhole(origin, name);
        }
        origin.run("DROP DATABASE " + name);
    }

    @Test
    void twoShardsAreRestoredExactlyAndOtherLayoutsAreRefusedByName() throws Exception {
        broker.createTopic(name, 2);
        try (TestCluster cluster = new TestCluster(directory, "1/a", "2/b");
                PenstockServer lone =
                        PenstockServer.start(cluster.config("0/lone").withCluster(ClusterConfig.NONE))) {
            Sql first = cluster.on("1/a").with("select_sequential_consistency", "1");
            Sql second = cluster.on("2/b").with("select_sequential_consistency", "1");
            """
            CREATE DATABASE $ ON CLUSTER my_cluster
            CREATE TABLE $.local ON CLUSTER my_cluster (id UInt32) ENGINE = ReplicatedMergeTree('/$/{shard}', '{replica}') ORDER BY id
            CREATE TABLE $.target ON CLUSTER my_cluster (id UInt32) ENGINE = Distributed(my_cluster, $, local, id)
            CREATE TABLE $.queue ON CLUSTER my_cluster (id UInt32) ENGINE = Kafka('%s', '$', '$', 'CSV') SETTINGS kafka_handle_error_mode = 'dead_letter_queue', `kafka.heartbeat_interval_ms` = 100
            CREATE MATERIALIZED VIEW $.view ON CLUSTER my_cluster TO $.target AS SELECT id FROM $.queue
            SYSTEM START ON CLUSTER my_cluster $.queue""".formatted(broker.address()).replace("$", name).lines().forEach(first::run);
            produceToBoth();
            assertWhole(first, name);
            FutureTask<String> backup = new FutureTask<>(() -> first.run(backUp));
            new Thread(backup).start();
            while (!backup.isDone()) {
                produceToBoth();
            }
            assertThat(backup.get()).endsWith("BACKUP_CREATED");
            produceToBoth();
            assertWhole(first, name);

            String oneShard = restore + " SETTINGS shard_num_in_backup = 2";
            String[] refusal = {"CANNOT_RESTORE_TABLE", "also read by replica a", "EXCEPT TABLES queue"};
            second.run("DROP DATABASE " + name);
            assertThat(second.post(restore).text()).contains("already exists on replica a of shard 1");
            assertThat(second.post(oneShard).text()).contains(refusal).doesNotContain("Drop that table");
            Sql alone = new Sql(lone.url());
            assertThat(alone.post(restore).text()).contains("holds the shards 1, 2", "shard_num_in_backup");
            assertThat(alone.post(oneShard).text()).contains(refusal);
            alone.run(oneShard.replace(" FROM", " EXCEPT TABLES queue FROM"));
            assertThat(alone.run("SELECT DISTINCT id % 2 FROM " + name + ".local"))
                    .isEqualTo("1");

            first.run("DROP DATABASE " + name);
            second.run(restore.replace(" FROM", " ON CLUSTER my_cluster FROM"));
            first.run("SYSTEM START ON CLUSTER my_cluster " + name + ".queue");
            assertWhole(first, name);
            assertThat(first.run("SELECT DISTINCT id % 2 FROM " + name + ".local"))
                    .isEqualTo("0");
        }
    }

    private void produceToBoth() throws IOException {
        produce();
        broker.produce(name, 1, nextMessages());
    }

    @Test
    void oneReplicaRestoresTheRowsAndTheOthersJoinIt() throws IOException {
        try (TestCluster cluster = new TestCluster(directory, "1/a", "1/b")) {
            Sql first = cluster.on("1/a");
            Sql second = cluster.on("1/b");
            createPipeline(first, " SETTINGS kafka_keeper_path = '/{database}', kafka_replica_name = '{replica}',");
            produce();
            assertWhole(first, name);
            first.run(backUp);
            produce();
            assertWhole(first, name);
            first.run("DROP DATABASE " + name);

            second.run(restore);
            assertThat(first.post(restore).text()).contains("CANNOT_RESTORE_TABLE", "replica b", "structure_only");
            first.run(restore + " SETTINGS structure_only = 1");
            first.run("SYSTEM START " + name + ".queue");
            assertWhole(first, name);

            assertLargeRestores(first);
        }
    }

    /** The entries of these parts, with their long partition keys, exceed one transaction of ZooKeeper. So do the rows. */
    private void assertLargeRestores(Sql sql) throws IOException {
        sql.run("CREATE TABLE t (k UInt8, v String) ENGINE = ReplicatedMergeTree PARTITION BY v ORDER BY k");
        sql.run("CREATE TABLE map (k UInt8, v String) ENGINE = KeeperMap('/map') PRIMARY KEY k");
        for (String table : List.of("t", "map")) {
            for (int k = 0; k < 3; k++) {
                sql.run(
                        "INSERT INTO %s SELECT number * 3 + %d AS k, concat(toString(k), repeat('x', 100000)) FROM numbers(4)"
                                .formatted(table, k));
            }
        }
        String entries = "SELECT count() FROM system.zookeeper WHERE path IN ('/penstock/parts', '/penstock/staged')";
        int before = Integer.parseInt(sql.run(entries));
        sql.run("BACKUP DATABASE default TO File('large')");
        String restoreLarge = "RESTORE DATABASE default AS large FROM File('large')";

        // Without its last part, a restore fails after it has entered the others.
        Path backup = directory.resolve("backups/large");
        String inventory = Files.readString(backup.resolve("inventory.json"));
        Path last;
        try (Stream<Path> files = Files.list(backup)) {
            last = files.max(Comparator.comparingInt(file ->
                            inventory.indexOf(file.getFileName().toString().replace(".parquet", ""))))
                    .orElseThrow();
        }
        Path aside = Files.move(last, directory.resolve("aside"));
        assertThat(sql.post(restoreLarge).text()).contains("BACKUP_DAMAGED");
        assertThat(sql.run("EXISTS DATABASE large")).isEqualTo("0");
        assertThat(Integer.parseInt(sql.run(entries))).isBetween(12, before);

        Files.move(aside, last);
        sql.run(restoreLarge);
        assertThat(sql.run("SELECT count(), sum(k) FROM large.map")).isEqualTo("12\t66");
        assertThat(sql.run("SELECT count(), sum(k) FROM large.t")).isEqualTo("12\t66");
    }

    private PenstockServer secondServer() throws IOException {
        return PenstockServer.start(ServerConfig.defaults()
                .withHttpPort(0)
                .withDataDirectory(directory)
                .withBackupDirectory(Fixture.backupDirectory()));
    }

    private void createPipeline(Sql server, String mode) throws IOException {
        broker.createTopic(name, 1);
        server.run("CREATE DATABASE " + name);
        Sql sql = server.with("database", name).with("allow_experimental_kafka_offsets_storage_in_keeper", "1");
        sql.run("CREATE TABLE target (id UInt32) ENGINE = ReplicatedMergeTree ORDER BY id");
        sql.run(
                "CREATE TABLE queue (id UInt32) ENGINE = Kafka('%s', '%s', '%2$s', 'CSV')%s kafka_handle_error_mode = 'dead_letter_queue'"
                        .formatted(broker.address(), name, mode));
        sql.run("CREATE MATERIALIZED VIEW view TO target AS SELECT id FROM queue");
    }

    private void produce() throws IOException {
        broker.produce(name, 0, nextMessages());
    }

    /** A good one and a bad one. */
    private List<String> nextMessages() {
        return List.of(String.valueOf(++produced), "bad" + produced);
    }

    private void assertWhole(Sql sql, String database) {
        sql.run("SYSTEM SYNC KAFKA " + database + ".queue");
        String once = produced + "\t" + produced;
        assertThat(sql.run("SELECT count(), uniqExact(id) FROM " + database + ".target"))
                .isEqualTo(once);
        assertThat(sql.run("SELECT count(), uniqExact(raw_message) FROM system.dead_letter_queue WHERE database = '"
                        + database + "'"))
                .isEqualTo(once);
    }
}

package dev.penstock.server.kafka;

import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.penstock.sandbox.KafkaSandbox;
import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real broker's files are damaged, and its rights withdrawn. What is still readable lands, and the rest says why not. */
@Tag("slow")
class PartitionFaultsTest {
    /** Where the fields lie in a record batch. */
    private static final int LENGTH = 8;

    private static final int MAGIC = 16;
    private static final int RECORDS = 61;

    @TempDir
    static Path directory;

    private static KafkaSandbox kafka;
    private static Broker broker;

    private final String name = Fixture.newDatabase();
    private final Sql sql = Fixture.sql().with("database", name).with("receive_timeout", "40");

    @BeforeAll
    static void start() throws IOException {
        start(0);
    }

    private static void start(int port) throws IOException {
        kafka = KafkaSandbox.start(
                directory,
                port,
                List.of(),
                Map.of(
                        "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                        "allow.everyone.if.no.acl.found", "true"));
        broker = new Broker(kafka.address());
    }

    @AfterAll
    static void stop() throws IOException {
        broker.close();
        kafka.close();
    }

    @AfterEach
    void drop() {
        sql.run("DROP DATABASE " + name);
    }

    /** The client finds a wrong checksum, and cannot parse a wrong magic byte. The broker itself refuses a wrong length. */
    @Test
    void aCorruptBatchBlocksOnlyItsPartitionUntilItIsSkipped() throws IOException {
        broker.createTopic(name, 5);
        List<Integer> damaged = List.of(RECORDS + 2, MAGIC, RECORDS + 2);
        for (int partition = 0; partition < damaged.size(); partition++) {
            produce(name, partition, 0, partition == 1 ? 0 : 2);
            long batch = Files.size(log(name, partition));
            produce(name, partition, 100, 137);
            produce(name, partition, 2, 4);
            overwrite(log(name, partition), batch + damaged.get(partition), new byte[] {77});
        }
        // The last batch of a partition is corrupt too.
        overwrite(log(name, 2), Files.size(log(name, 2)) - 2, new byte[] {77});
        produce(name, 3, 0, 2);
        long batch = Files.size(log(name, 3));
        produce(name, 3, 100, 103);
        overwrite(log(name, 3), batch + LENGTH, new byte[4]);
        produce(name, 4, 0, 2);
        read("queue", name);

        awaitInfo(
                "partition, state, offset, lag",
                "0\tblocked\t2\t39\n1\tblocked\t0\t39\n2\tblocked\t2\t39\n3\tblocked\t2\t3\n4\trunning\t2\t0");
        assertThat(info("last_error LIKE '%is corrupt%SYSTEM SKIP KAFKA%'")).isEqualTo("1\n1\n1\n1\n0");
        produce(name, 4, 2, 3);
        awaitStored("queue", "[0,1]\n[0,1]\n[0,1]\n[0,1,2]");
        assertThat(sql.post("SYSTEM SYNC KAFKA queue").text()).contains("is corrupt");

        sql.run("SYSTEM SKIP KAFKA queue");
        sql.run("SYSTEM SYNC KAFKA queue");

        assertThat(stored("queue")).isEqualTo("[0,1,2,3]\n[2,3]\n[0,1]\n[0,1]\n[0,1,2]");
        assertThat(gaps())
                .isEqualTo("0\t2\t38\tcorrupt_batch\n1\t0\t36\tcorrupt_batch\n"
                        + "2\t2\t40\tcorrupt_batch\n3\t2\t4\tcorrupt_batch");
    }

    @Test
    void aTopicThatMayNotBeReadHoldsUpNoOther() throws Exception {
        String secret = name + "_secret";
        broker.createTopic(name, 1);
        broker.createTopic(secret, 1);
        produce(secret, 0, 10, 11);
        read("queue", name + "," + secret);
        sql.run("SYSTEM SYNC KAFKA queue");

        // The right to write implies the right to describe.
        AclBinding writing = allow(secret, "User:ANONYMOUS", AclOperation.WRITE);
        AclBinding others = allow(secret, "User:other", AclOperation.READ);
        broker.admin().createAcls(List.of(writing, others)).all().get();
        awaitInfo("state", "running\nretrying");
        produce(secret, 0, 11, 13);
        produce(name, 0, 0, 1);
        awaitStored("queue", "[0]\n[10]");
        sql.run("DETACH TABLE queue");
        sql.run("ATTACH TABLE queue");
        produce(name, 0, 1, 2);
        awaitInfo("state, offset, lag, last_error LIKE '%READ%'", "running\t2\t0\t0\nretrying\t1\t2\t1");

        broker.admin().deleteAcls(List.of(writing.toFilter())).all().get();
        awaitInfo("partition, state, last_error LIKE '%READ%'", "0\trunning\t0\n-1\tretrying\t1");
        produce(name, 0, 2, 3);
        awaitStored("queue", "[0,1,2]\n[10]");
        assertThat(sql.post("SYSTEM SYNC KAFKA queue").text()).contains(secret, "READ");
        assertThat(sql.post("SYSTEM SEEK KAFKA queue TO LATEST").text()).contains(secret, "READ");

        broker.admin().deleteAcls(List.of(others.toFilter())).all().get();
        awaitInfo("state, lag", "running\t0\nrunning\t0");
        assertThat(stored("queue")).isEqualTo("[0,1,2]\n[10,11,12]");
    }

    /** One table runs throughout. The other returns when the partition is exactly as long as it was. */
    @Test
    void aTruncatedPartitionBlocksThoughItHasGrownAgain() throws IOException {
        broker.createTopic(name, 1);
        produce(name, 0, 0, 3);
        long surviving = Files.size(log(name, 0));
        produce(name, 0, 3, 5);
        List<String> tables = List.of("running", "returning");
        for (String table : tables) {
            read(table, name);
            sql.run("SYSTEM SYNC KAFKA " + table);
        }
        sql.run("DETACH TABLE returning");

        stop();
        truncate(log(name, 0), surviving);
        start(kafka.port());
        produce(name, 0, 13, 15);
        sql.run("ATTACH TABLE returning");

        assertThat(sql.post("SYSTEM SYNC KAFKA returning").text()).contains("cut back", "TO OFFSET 3");
        produce(name, 0, 15, 16);
        awaitInfo("state, offset, lag, endsWith(last_error, 'TO OFFSET 3')", "blocked\t5\t3\t1\nblocked\t5\t3\t1");
        for (String table : tables) {
            String advice = info("extract(last_error, 'SYSTEM SEEK KAFKA %s.%s .*')".formatted(name, table));
            sql.run(advice.strip().replace("\\", ""));
            sql.run("SYSTEM SYNC KAFKA " + table);
            assertThat(stored(table)).isEqualTo("[0,1,2,3,4,13,14,15]");
        }
        assertThat(gaps()).isEmpty();
    }

    /** Each restart raises the leader epoch, so the copy comes back with a lower one than the positions hold. */
    @Test
    void aSeekEndsTheBlockAfterTheBrokerWasRestoredFromACopy(@TempDir Path copy) throws IOException {
        broker.createTopic(name, 1);
        produce(name, 0, 0, 3);
        stop();
        copy(directory, copy);
        start(kafka.port());
        produce(name, 0, 3, 4);
        stop();
        start(kafka.port());
        produce(name, 0, 4, 5);
        List<String> tables = List.of("running", "returning");
        for (String table : tables) {
            read(table, name);
            sql.run("SYSTEM SYNC KAFKA " + table);
        }
        sql.run("DETACH TABLE returning");

        stop();
        MoreFiles.deleteDirectoryContents(directory, RecursiveDeleteOption.ALLOW_INSECURE);
        copy(copy, directory);
        start(kafka.port());
        produce(name, 0, 13, 16);
        sql.run("ATTACH TABLE returning");

        awaitInfo("state, last_error LIKE '%cut back%'", "blocked\t1\nblocked\t1");
        tables.forEach(table -> sql.run("SYSTEM SEEK KAFKA " + table + " TO OFFSET 3"));
        tables.forEach(table -> awaitStored(table, "[0,1,2,3,4,13,14,15]"));
    }

    @Test
    void aBrokerThatDeniesTransactionsIsNamedAndAtLeastOnceSendsTheBacklog() throws Exception {
        broker.createTopic(name, 1);
        AclBinding others = new AclBinding(
                new ResourcePattern(ResourceType.TRANSACTIONAL_ID, "penstock-outbox-", PatternType.PREFIXED),
                new AccessControlEntry("User:other", "*", AclOperation.WRITE, AclPermissionType.ALLOW));
        broker.admin().createAcls(List.of(others)).all().get();
        await().until(() ->
                !broker.admin().describeAcls(others.toFilter()).values().get().isEmpty());
        sql.run("CREATE TABLE t (n UInt8) ENGINE = MergeTree ORDER BY n");
        sql.run("CREATE TABLE sink (n UInt8) ENGINE = Kafka('%s', '%s', 'unused', 'CSV')"
                .formatted(kafka.address(), name));
        sql.run("CREATE MATERIALIZED VIEW onward TO sink AS SELECT n FROM t");

        assertThat(sql.post("INSERT INTO t VALUES (1)").text())
                .contains("The rows are stored", "Kafka denies the transactions", "'at_least_once'");
        assertThat(sql.post("INSERT INTO t VALUES (2)").text()).contains("takes no more messages", "'at_least_once'");
        sql.run("ALTER TABLE sink MODIFY SETTING kafka_delivery_guarantee = 'at_least_once'");
        sql.run("INSERT INTO t VALUES (3)");

        assertThat(sql.run("SELECT n FROM t ORDER BY n")).isEqualTo("1\n3");
        assertThat(sql.run("SELECT * FROM kafka('%s', '%s', 'CSV', 'n UInt8')".formatted(kafka.address(), name)))
                .isEqualTo("1\n3");
    }

    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.skip(1).toList()) {
                Files.copy(file, to.resolve(from.relativize(file)));
            }
        }
    }

    private static AclBinding allow(String topic, String user, AclOperation operation) {
        return new AclBinding(
                new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL),
                new AccessControlEntry(user, "*", operation, AclPermissionType.ALLOW));
    }

    private static Path log(String topic, int partition) {
        return directory.resolve("logs/%s-%d/%020d.log".formatted(topic, partition, 0));
    }

    private static void overwrite(Path file, long position, byte[] bytes) throws IOException {
        try (FileChannel channel = FileChannel.open(file, WRITE)) {
            channel.write(ByteBuffer.wrap(bytes), position);
        }
    }

    /** The broker builds the segment's other files again. */
    private static void truncate(Path log, long size) throws IOException {
        try (FileChannel channel = FileChannel.open(log, WRITE);
                DirectoryStream<Path> derived = Files.newDirectoryStream(log.getParent(), "*{index,snapshot}")) {
            channel.truncate(size);
            for (Path file : derived) {
                Files.delete(file);
            }
        }
    }

    private static void produce(String topic, int partition, int from, int to) throws IOException {
        broker.produce(
                topic,
                partition,
                IntStream.range(from, to).mapToObj(Integer::toString).toList());
    }

    private void read(String table, String topics) {
        sql.run("CREATE TABLE %s (id UInt8) ENGINE = Kafka('%s', '%s', '%s_%1$s', 'CSV')"
                .formatted(table, broker.address(), topics, name));
        sql.run(("CREATE MATERIALIZED VIEW from_%s ENGINE = MergeTree ORDER BY id"
                        + " AS SELECT _topic AS topic, _partition AS part, id FROM %1$s")
                .formatted(table));
        sql.run("SYSTEM START " + table);
    }

    /** A line for each partition that has given rows. */
    private String stored(String table) {
        return sql.run("SELECT arraySort(groupArray(id)) FROM from_%s GROUP BY topic, part ORDER BY topic, part"
                .formatted(table));
    }

    private void awaitStored(String table, String expected) {
        await().atMost(Duration.ofSeconds(40))
                .untilAsserted(() -> assertThat(stored(table)).isEqualTo(expected));
    }

    private String info(String columns) {
        return sql.run("SELECT " + columns
                + " FROM system.kafka_consumers_info WHERE database = currentDatabase() ORDER BY topic, partition");
    }

    private void awaitInfo(String columns, String expected) {
        await().atMost(Duration.ofSeconds(40))
                .untilAsserted(
                        () -> assertThat(info(columns)).as(info("last_error")).isEqualTo(expected));
    }

    private String gaps() {
        return sql.run("SELECT partition, first_offset, last_offset, reason FROM system.kafka_gaps"
                + " WHERE database = currentDatabase() ORDER BY partition");
    }
}

package dev.penstock.internal.simulation;

import static dev.penstock.internal.error.ErrorCode.CANNOT_WRITE_TO_FILE;
import static dev.penstock.internal.error.ErrorCode.UNKNOWN_STATUS_OF_INSERT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.analyze.Analyzer;
import dev.penstock.internal.catalog.Database;
import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Part;
import dev.penstock.internal.catalog.Position;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.commit.Committer;
import dev.penstock.internal.consume.TableConsumer;
import dev.penstock.internal.define.Definitions;
import dev.penstock.internal.disk.DataDirectory;
import dev.penstock.internal.duckdb.Executor;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.log.TopicPart;
import dev.penstock.internal.merge.Merger;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.read.Node;
import dev.penstock.internal.read.SystemTables;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.store.MetaStore;
import dev.penstock.internal.syntax.Query;
import dev.penstock.internal.syntax.Statement.Defining;
import dev.penstock.internal.syntax.Statement.SelectStatement;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.table.KafkaTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * One node with two consumers, three targets and merges, all driven from one thread. Everything but Kafka is the real
 * thing, behind injected faults. An action that the power cuts short is followed by a restart.
 */
final class Simulation implements AutoCloseable {
    static final List<String> TARGETS = List.of("direct", "sibling", "cascaded");

    private static final String COLUMNS = "(topic String, part UInt64, position UInt64)";
    private static final String ORIGIN = "SELECT _topic AS topic, _partition AS part, _offset AS position FROM queue";
    private static final List<String> STATEMENTS = List.of(
            "CREATE TABLE IF NOT EXISTS queue (n UInt8) ENGINE = Kafka('broker', 'a,b', 'group', 'JSONEachRow') SETTINGS kafka_max_block_size = 4",
            "CREATE TABLE IF NOT EXISTS direct " + COLUMNS + " ENGINE = MergeTree ORDER BY position",
            "CREATE TABLE IF NOT EXISTS sibling " + COLUMNS
                    + " ENGINE = MergeTree PARTITION BY topic ORDER BY position",
            "CREATE TABLE IF NOT EXISTS cascaded " + COLUMNS + " ENGINE = MergeTree ORDER BY tuple()",
            "CREATE MATERIALIZED VIEW IF NOT EXISTS to_cascaded TO cascaded AS SELECT * FROM direct",
            "CREATE MATERIALIZED VIEW IF NOT EXISTS to_direct TO direct AS " + ORIGIN,
            "CREATE MATERIALIZED VIEW IF NOT EXISTS to_sibling TO sibling AS " + ORIGIN);

    private final Faults faults = new Faults();
    private final SimulatedKafka kafka = new SimulatedKafka(faults);
    private final List<List<Object>> produced = new ArrayList<>();
    private final Path root;
    private final Executor executor;
    private final Defect defect;
    private final SimulatedDisk disk;
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private Runnable overtaker = () -> {};
    private long rowsSeen;

    private DataDirectory directory;
    private MetaStore store;
    private Node node;
    private List<TableConsumer> consumers;

    /** The executor must be allowed to reach the directory. */
    Simulation(Path root, Executor executor, Defect defect) {
        this.root = root;
        this.executor = executor;
        this.defect = defect;
        this.disk = new SimulatedDisk(root, faults, defect, () -> overtaker.run());
    }

    Faults faults() {
        return faults;
    }

    void produce(TopicPart partition, boolean tombstone) {
        long offset = kafka.produce(partition, tombstone ? null : "{\"n\":1}");
        if (!tombstone) {
            produced.add(List.of(Bytes.of(partition.topic()), (long) partition.number(), offset));
        }
    }

    void rebalance(Function<TopicPart, Integer> owner, int uninformed) {
        kafka.rebalance(owner, uninformed);
    }

    /** If it is overtaken, it is frozen in mid-commit while the other consumer takes all its partitions and moves on. */
    void step(int consumer) {
        now = now.plusMillis(600);
        overtaker = () -> {
            kafka.rebalance(partition -> 1 - consumer, consumer);
            for (int i = 0; i < 4; i++) {
                now = now.plusMillis(600);
                consumers.get(1 - consumer).step();
            }
        };
        act(() -> consumers.get(consumer).step());
    }

    /** If it is overtaken, it is by another merge of the same parts. */
    void merge(String target) {
        overtaker = () -> optimize(target);
        act(() -> {
            optimize(target);
            node.committer().snapshots().deleteUnreachableFiles();
        });
    }

    /** Each merge has claims of its own, as on another replica, so only the commit keeps two of them apart. */
    private void optimize(String target) {
        Merger merger = new Merger(new Node(
                node.committer(),
                node.files(),
                node.executor(),
                node.clock(),
                node.macros(),
                node.systemTables(),
                node.schemas()));
        now = now.plus(Duration.ofHours(1));
        merger.mergeNext(table(target), Long.MAX_VALUE);
    }

    void setStopped(boolean stopped) {
        act(() -> define(stopped ? "SYSTEM STOP queue" : "SYSTEM START queue"));
    }

    void cutPower() {
        close();
        try {
            disk.dropUnsynced();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        faults.restorePower();
    }

    private void act(Runnable action) {
        start();
        try {
            action.run();
        } catch (Faults.PowerCut e) {
            cutPower();
            start();
        } catch (PenstockException e) {
            assertThat(e.code()).as(e.getMessage()).isIn(CANNOT_WRITE_TO_FILE, UNKNOWN_STATUS_OF_INSERT);
        }
        checkSafety();
    }

    private void start() {
        for (int attempt = 1; consumers == null; attempt++) {
            try {
                directory = new DataDirectory(root, disk);
                store = new SimulatedStore(directory.storeFile(), faults, defect);
                node = new Node(
                        new Committer(store, directory, () -> now),
                        directory.parts(),
                        executor,
                        () -> now,
                        Map.of(),
                        new SystemTables(),
                        new SchemaSources(directory.schemaDirectory()));
                STATEMENTS.forEach(this::define);
                KafkaTable queue = KafkaTable.of(table("queue"), Map.of());
                consumers = List.of(new TableConsumer(node, queue, kafka, 0), new TableConsumer(node, queue, kafka, 1));
            } catch (Faults.PowerCut e) {
                cutPower();
            } catch (PenstockException e) {
                assertThat(attempt).as("attempts to start: " + e.getMessage()).isLessThan(3);
                close();
            }
        }
    }

    private void define(String statement) {
        Definitions.execute(
                (Defining) Parser.statement(statement).statement(), node, Database.DEFAULT, QuerySettings.defaults());
    }

    private Table table(String name) {
        return node.latest().catalog().table(new TableName(Database.DEFAULT, name));
    }

    /** What must hold in every snapshot. */
    private void checkSafety() {
        Snapshot snapshot = node.latest();
        List<Long> counts = TARGETS.stream()
                .map(target -> snapshot.parts(table(target)).stream()
                        .mapToLong(Part::rowCount)
                        .sum())
                .toList();
        assertThat(counts).as("the targets move together").containsOnly(counts.get(0));
        assertThat(counts.get(0)).as("no row goes away").isGreaterThanOrEqualTo(rowsSeen);
        rowsSeen = counts.get(0);
        SimulatedKafka.PARTITIONS.forEach(partition -> assertThat(kafka.groupOffset(partition))
                .as("Kafka is never ahead of the data")
                .isLessThanOrEqualTo(position(partition)));
    }

    private long position(TopicPart partition) {
        return node.latest()
                .get(Key.position("cluster", "group", partition.topic(), partition.number()))
                .map(Position::offset)
                .orElse(0L);
    }

    /** Lets the faults end and the stream catch up, cuts the power once more, and reads what the files hold. */
    void checkEveryMessageLandedOnce() {
        faults.arm(Faults.Fault.NONE, 0);
        setStopped(false);
        rebalance(TopicPart::number, -1);
        for (int round = 0;
                round < 3
                        || !SimulatedKafka.PARTITIONS.stream()
                                .allMatch(partition -> kafka.groupOffset(partition)
                                        == kafka.ends().get(partition));
                round++) {
            assertThat(round).as("rounds to catch up").isLessThan(100);
            step(round % 2);
        }
        cutPower();
        start();
        for (String target : TARGETS) {
            assertThat(rows(target)).as(target).containsExactlyInAnyOrderElementsOf(produced);
        }
        long parts = TARGETS.stream()
                .mapToLong(target -> node.latest().parts(table(target)).size())
                .sum();
        assertThat(node.files().list().stream().filter(Files::isRegularFile))
                .as("files after a start")
                .hasSize((int) parts);
    }

    private List<List<Object>> rows(String target) {
        Query query =
                ((SelectStatement) Parser.statement("SELECT * FROM " + target).statement()).query();
        try {
            Block block = executor.collect(Analyzer.query(query, node.context(node.latest())));
            return IntStream.range(0, block.rowCount())
                    .mapToObj(row -> block.columns().stream()
                            .map(column -> column.get(row))
                            .toList())
                    .toList();
        } catch (PenstockException e) {
            throw new AssertionError("A committed part of " + target + " is lost: " + e.getMessage(), e);
        }
    }

    /** As a process ends when it is killed: nothing more is written. */
    @Override
    public void close() {
        consumers = null;
        if (store != null) {
            store.close();
        }
        if (directory != null) {
            directory.close();
        }
    }
}

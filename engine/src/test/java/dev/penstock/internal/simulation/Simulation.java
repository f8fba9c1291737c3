package dev.penstock.internal.simulation;

import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;
import static dev.penstock.spi.ErrorCode.UNKNOWN_STATUS_OF_INSERT;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.consume.TableConsumer;
import dev.penstock.internal.ingest.position.SeekAndSkip;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import dev.penstock.internal.meta.store.NodeLiveness;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.Statement.SeekKafka;
import dev.penstock.internal.table.merge.Merger;
import dev.penstock.spi.Host;
import dev.penstock.spi.Peers;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * One node with two consumers, three targets and merges, all driven from one thread. Everything but Kafka and the store
 * is the real thing, behind injected faults. An action that the power cuts short is followed by a restart.
 */
final class Simulation implements AutoCloseable {
    static final List<String> TARGETS = List.of("direct", "sibling", "cascaded");

    private static final String COLUMNS = "(topic String, part UInt64, position UInt64, n UInt32)";
    private static final String ORIGIN =
            "SELECT _topic AS topic, _partition AS part, _offset AS position, n FROM queue";
    private static final List<String> STATEMENTS = List.of(
            "CREATE TABLE IF NOT EXISTS queue (n UInt32) ENGINE = Kafka('broker', 'a,b', 'group', 'JSONEachRow') SETTINGS kafka_max_block_size = 4",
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

    /** Those that an unclean election took from Kafka. They have landed if they were read in time. */
    private final List<List<Object>> truncated = new ArrayList<>();

    private final Multiset<PartitionId> truncations = HashMultiset.create();

    /** Where each partition stood before it was sought back, as its group offset may still say. */
    private final Map<PartitionId, Long> soughtFrom = new HashMap<>();

    private final SimulatedNode machine;
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private int statementsGiven = STATEMENTS.size();
    private long rowsSeen;
    private RunningNode node;
    private List<TableConsumer> consumers;

    Simulation(Path root, PlanExecutor executor, Defect defect) {
        this.machine = new SimulatedNode(root, faults, defect, new MemoryStore(defect), executor, () -> now);
    }

    Faults faults() {
        return faults;
    }

    /** Comes first. The consumers already run while the script has yet to create its last view. */
    void setUpSlowly(Runnable meanwhile) {
        statementsGiven--;
        meanwhile.run();
        act(() -> machine.define(STATEMENTS.get(statementsGiven++)));
    }

    void produce(PartitionId partition, boolean tombstone) {
        long n = (long) produced.size() + truncated.size();
        long offset = kafka.produce(partition, tombstone ? null : "{\"n\":" + n + "}");
        if (!tombstone) {
            produced.add(List.of(Bytes.of(partition.topic()), (long) partition.number(), offset, n));
        }
    }

    /** The partition gets a new leader, which lacks up to so many of the last messages. */
    void elect(PartitionId partition, int lacking) {
        long end = Math.max(0, kafka.ends().get(partition) - lacking);
        kafka.elect(partition, end);
        produced.stream()
                .filter(row -> row.subList(0, 2).equals(List.of(Bytes.of(partition.topic()), (long) partition.number()))
                        && (long) row.get(2) >= end)
                .forEach(truncated::add);
        produced.removeAll(truncated);
        truncations.add(partition, lacking == 0 ? 0 : 1);
    }

    void setHasTopicIds(boolean has) {
        kafka.setHasTopicIds(has);
    }

    /** After a second truncation the advice is out of date until the owner has polled, so it is left for the end. */
    void followAdvice() {
        SimulatedKafka.PARTITIONS.stream()
                .filter(partition -> truncations.count(partition) == 1)
                .forEach(this::followAdvice);
    }

    /** Runs the statement with which the error of a truncated partition ends. */
    private void followAdvice(PartitionId partition) {
        act(() -> stored(partition)
                .filter(position -> position.isBlockedBy(PartitionPosition.Cause.OFFSET_GONE))
                .ifPresent(position -> {
                    String error = position.blockage().text();
                    soughtFrom.merge(partition, position.offset(), Math::max);
                    new SeekAndSkip(node.kafka(table("queue")), kafka, node.context(node.latest()))
                            .seek((SeekKafka) Parser.statement(error.substring(error.indexOf("SYSTEM SEEK")))
                                    .statement());
                }));
    }

    void rebalance(Function<PartitionId, Integer> owner, int uninformed) {
        kafka.rebalance(owner, uninformed);
    }

    /** If it is overtaken, it is frozen in mid-commit while the other consumer takes all its partitions and moves on. */
    void step(int consumer) {
        now = now.plusMillis(600);
        machine.whenFrozen(() -> {
            kafka.rebalance(partition -> 1 - consumer, consumer);
            for (int i = 0; i < 4; i++) {
                now = now.plusMillis(600);
                consumers.get(1 - consumer).step();
            }
        });
        act(() -> consumers.get(consumer).step());
    }

    /** If it is overtaken, it is by another merge of the same parts. */
    void merge(String target) {
        machine.whenFrozen(() -> optimize(target));
        act(() -> {
            optimize(target);
            node.parts().cleaner().sweep();
        });
    }

    /** Each merge has claims of its own, as on another replica, so only the commit keeps two of them apart. */
    private void optimize(String target) {
        Merger merger = node.rivalMerger();
        now = now.plus(Duration.ofHours(1));
        merger.mergeNext(table(target), Long.MAX_VALUE);
    }

    void setStopped(boolean stopped) {
        act(() -> machine.define(stopped ? "SYSTEM STOP queue" : "SYSTEM START queue"));
    }

    void cutPower() {
        consumers = null;
        machine.cutPower();
    }

    private void act(Runnable action) {
        start();
        try {
            action.run();
        } catch (Faults.PowerCut e) {
            cutPower();
            start();
        } catch (PenstockException e) {
            assertThat(e.errorCode()).as(e.getMessage()).isIn(CANNOT_WRITE_TO_FILE, UNKNOWN_STATUS_OF_INSERT);
        }
        checkSafety();
    }

    private void start() {
        for (int attempt = 1; consumers == null; attempt++) {
            try {
                Host.Profile profile = Host.Profile.lone(Map.of(), 0);
                machine.start(profile, NodeLiveness.ALONE, Peers.NONE);
                node = machine.node();
                STATEMENTS.subList(0, statementsGiven).forEach(machine::define);
                consumers = List.of(kafka.consumer(node, table("queue"), 0), kafka.consumer(node, table("queue"), 1));
            } catch (Faults.PowerCut e) {
                cutPower();
            } catch (PenstockException e) {
                assertThat(attempt).as("attempts to start: " + e.getMessage()).isLessThan(3);
                close();
            }
        }
    }

    private Table table(String name) {
        return machine.table(name);
    }

    /** What must hold in every snapshot. */
    private void checkSafety() {
        List<Long> counts = TARGETS.stream().map(machine::rowCount).toList();
        assertThat(counts).as("the targets move together").containsOnly(counts.get(0));
        assertThat(counts.get(0)).as("no row goes away").isGreaterThanOrEqualTo(rowsSeen);
        rowsSeen = counts.get(0);
        SimulatedKafka.PARTITIONS.forEach(partition -> assertThat(kafka.groupOffset(partition))
                .as("Kafka is never ahead of the data")
                .isLessThanOrEqualTo(Math.max(
                        stored(partition).map(PartitionPosition::offset).orElse(0L),
                        soughtFrom.getOrDefault(partition, 0L))));
    }

    private Optional<PartitionPosition> stored(PartitionId partition) {
        return node.latest()
                .get(StoreKey.groupPositions("cluster", "group")
                        .child(partition.topic())
                        .child(partition.number()));
    }

    private boolean hasCaughtUp(PartitionId partition) {
        return kafka.groupOffset(partition) == kafka.ends().get(partition)
                && stored(partition)
                        .filter(position -> position.offset() == kafka.groupOffset(partition)
                                && !kafka.isAnyTruncated(Map.of(partition, position)))
                        .isPresent();
    }

    /** Lets the faults end and the stream catch up, cuts the power once more, and reads what the files hold. */
    void checkEveryMessageLandedOnce() {
        faults.arm(Faults.Fault.NONE, 0);
        setStopped(false);
        rebalance(PartitionId::number, -1);
        for (int round = 0; round < 3 || !SimulatedKafka.PARTITIONS.stream().allMatch(this::hasCaughtUp); round++) {
            assertThat(round).as("rounds to catch up").isLessThan(100);
            step(round % 2);
            if (round >= 10) {
                SimulatedKafka.PARTITIONS.forEach(this::followAdvice);
            }
        }
        cutPower();
        start();
        for (String target : TARGETS) {
            List<List<Object>> rows = new ArrayList<>(rows(target));
            truncated.forEach(rows::remove);
            assertThat(rows).as(target).containsExactlyInAnyOrderElementsOf(produced);
        }
        long parts = TARGETS.stream()
                .mapToLong(target -> node.latest().parts(table(target)).size())
                .sum();
        assertThat(node.parts().files().list()).as("files after a start").hasSize((int) parts);
    }

    private List<List<Object>> rows(String target) {
        try {
            return machine.rows("SELECT * FROM " + target);
        } catch (PenstockException e) {
            throw new AssertionError("A committed part of " + target + " is lost: " + e.getMessage(), e);
        }
    }

    @Override
    public void close() {
        consumers = null;
        machine.close();
    }
}

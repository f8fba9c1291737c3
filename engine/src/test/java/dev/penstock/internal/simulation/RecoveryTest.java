package dev.penstock.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.consume.ConsumerStatus;
import dev.penstock.internal.ingest.consume.TableConsumer;
import dev.penstock.internal.ingest.position.SeekAndSkip;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.meta.catalog.EntryCodec;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import dev.penstock.internal.meta.store.NodeLiveness;
import dev.penstock.internal.meta.store.StoreEntry;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.table.definition.BuiltInTable;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.internal.table.write.WriteBatch;
import dev.penstock.spi.Host;
import dev.penstock.spi.Peers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A stream gets past faults that a real broker cannot be made to show at the right moment. */
class RecoveryTest {
    private static final PartitionId FIRST = SimulatedKafka.PARTITIONS.get(0);
    private static final PartitionId SECOND = SimulatedKafka.PARTITIONS.get(1);

    @TempDir
    Path directory;

    private final Faults faults = new Faults();
    private final SimulatedKafka kafka = new SimulatedKafka(faults);
    private final AtomicLong millis =
            new AtomicLong(Instant.parse("2030-01-01T00:00:00Z").toEpochMilli());
    private final InstantSource clock = () -> Instant.ofEpochMilli(millis.get());
    private PlanExecutor executor;
    private SimulatedNode machine;
    private RunningNode node;
    private TableConsumer consumer;

    @BeforeEach
    void start() throws IOException {
        executor = new PlanExecutor(directory, directory.resolve("spill"), 1L << 30);
        machine = new SimulatedNode(
                Files.createDirectory(directory.resolve("lone")),
                faults,
                Defect.NONE,
                new MemoryStore(Defect.NONE),
                executor,
                clock);
        machine.start(Host.Profile.lone(Map.of(), 0), NodeLiveness.ALONE, Peers.NONE);
        node = machine.node();
        for (String statement : List.of(
                "CREATE TABLE queue (n UInt8) ENGINE = Kafka('broker', 'a,b', 'group', 'CSV')",
                "CREATE TABLE target (n UInt8) ENGINE = MergeTree ORDER BY n",
                "CREATE MATERIALIZED VIEW view TO target AS SELECT n FROM queue",
                "SYSTEM START queue")) {
            machine.define(statement);
        }
        consumer = kafka.consumer(node, machine.table("queue"), 0);
    }

    @AfterEach
    void stop() {
        machine.close();
        executor.close();
    }

    @Test
    void aSeekToLatestMovesNoPartitionBackThatReadsOnMeanwhile() {
        kafka.produce(FIRST, "1");
        run();
        kafka.whileAsked(() -> {
            kafka.produce(FIRST, "2");
            run();
        });

        seekToLatest();
        kafka.produce(FIRST, "3");
        run();

        assertThat(stored()).containsExactly(1L, 2L, 3L);
    }

    /** The first release stored the zero id, and blocked when the broker gained real ones. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "earliest | null",
                "block | null",
                "block | {\"cause\":\"TOPIC_RECREATED\",\"text\":\"created again\"}"
            })
    void aZeroTopicIdGivesWayToTheFirstRealOne(String policy, String blockage) {
        machine.define("CREATE OR REPLACE TABLE queue (n UInt8) ENGINE = Kafka('broker', 'a,b', 'group', 'CSV')"
                + " SETTINGS kafka_invalid_offset_policy = '" + policy + "'");
        machine.define("SYSTEM START queue");
        consumer = kafka.consumer(node, machine.table("queue"), 0);
        storeAsFirstRelease(1, "AAAAAAAAAAAAAAAAAAAAAA", blockage);
        kafka.produce(FIRST, "1");
        kafka.produce(FIRST, "2");
        run();
        assertThat(stored()).containsExactly(2L);
        assertThat(gaps()).isEmpty();

        kafka.recreate("a");
        kafka.produce(FIRST, "3");
        run();
        assertThat(status(FIRST).error().contains("created again")).isEqualTo(policy.equals("block"));
        assertThat(gaps().contains(List.of(2L, -1L, Bytes.of("topic_recreated"))))
                .isEqualTo(policy.equals("earliest"));
    }

    @Test
    void aPositionWithoutAnEpochGetsOneBeforeAnyMessageComes() {
        List.of("1", "2", "3").forEach(value -> kafka.produce(FIRST, value));
        storeAsFirstRelease(3, "first", "null");
        run();

        kafka.elect(FIRST, 1);
        List.of("4", "5", "6").forEach(value -> kafka.produce(FIRST, value));
        consumer = kafka.consumer(node, machine.table("queue"), 0);
        run();

        assertThat(stored()).isEmpty();
        assertThat(status(FIRST).error()).endsWith("PARTITION 0 TO OFFSET 1");
        seekToLatest();
        assertThat(gaps()).containsExactly(List.of(1L, 3L, Bytes.of("seek")));
    }

    @Test
    void aTruncationThatKafkaCannotPlaceIsNotAnsweredWithTheEarliestOffset() {
        kafka.produce(FIRST, "1");
        storeAsFirstRelease(3, "first", "null");
        run();

        assertThat(status(FIRST).error()).contains("cut back", "TO TIMESTAMP").doesNotContain("EARLIEST");
    }

    /** The block holds two epochs, and only the first is committed before the bad message. */
    @Test
    void aCommitWithinABlockStoresTheEpochOfItsOwnLastMessage() {
        machine.define("CREATE MATERIALIZED VIEW strict TO target AS SELECT n FROM queue WHERE throwIf(n = 2) = 1");
        kafka.produce(FIRST, "1");
        kafka.elect(FIRST, 1);
        kafka.produce(FIRST, "2");
        run();

        assertThat(status(FIRST).positionIn(node.latest()).orElseThrow())
                .extracting(PartitionPosition::offset, PartitionPosition::epoch)
                .containsExactly(1L, new PartitionPosition.Epoch(0, 0));
    }

    private void storeAsFirstRelease(long offset, String topicId, String blockage) {
        StoreKey<PartitionPosition> key =
                StoreKey.groupPositions("cluster", "group").child("a").child(0);
        String json = "{\"offset\":%d,\"topicId\":\"%s\",\"rowsRead\":0,\"blockage\":%s,\"overruled\":null}"
                .formatted(offset, topicId, blockage);
        node.transactions()
                .commit(transaction -> transaction.put(
                        key, EntryCodec.decode(new StoreEntry(key.path(), json, 0), PartitionPosition.class)));
    }

    private List<List<Object>> gaps() {
        return machine.rows(
                "SELECT first_offset, last_offset, reason FROM system.kafka_gaps WHERE topic = 'a' AND partition = 0");
    }

    @Test
    void aPartitionWithoutALeaderHoldsUpNoOther() {
        kafka.setLeaderless(Set.of(FIRST));
        kafka.produce(FIRST, "1");
        kafka.produce(SECOND, "2");
        run();

        assertThat(stored()).containsExactly(2L);
        assertThat(status(SECOND).state()).isEqualTo(ConsumerStatus.State.RUNNING);
        assertThat(status(FIRST).state()).isEqualTo(ConsumerStatus.State.RETRYING);
        assertThat(status(FIRST).error()).contains("no leader for topic a, partition 0");
        assertThatThrownBy(this::seekToLatest).hasMessageContaining("no leader for topic a, partition 0");

        kafka.setLeaderless(Set.of());
        run();
        assertThat(stored()).containsExactly(1L, 2L);
    }

    @Test
    void aMessageWhoseDecodingExhaustsTheHeapIsNamedAndCanBeSkipped() {
        kafka.produce(FIRST, "1");
        kafka.produce(FIRST, offset -> new Exhausting(offset, () -> true));
        kafka.produce(FIRST, "3");
        kafka.produce(SECOND, "4");
        run();

        assertThat(stored()).containsExactly(1L, 4L);
        assertThat(status(FIRST).state()).isEqualTo(ConsumerStatus.State.RETRYING);
        assertThat(status(FIRST).error()).contains("partition 0, offset 1", "OutOfMemoryError", "SYSTEM SKIP KAFKA");
        assertThat(status(SECOND).state()).isEqualTo(ConsumerStatus.State.RUNNING);

        CompletableFuture<Void> skipped = CompletableFuture.runAsync(
                () -> steering().skip(Duration.ofDays(1000)), task -> new Thread(task).start());
        while (!skipped.isDone()) {
            run();
        }
        skipped.join();
        run();

        assertThat(stored()).containsExactly(1L, 3L, 4L);
        assertThat(machine.rows("SELECT kafka_offset, raw_message FROM system.dead_letter_queue"))
                .containsExactly(List.of(1L, Bytes.of("2")));
    }

    @Test
    void aMessageThatFoundTheHeapFullLandsOnceThereIsRoom() {
        AtomicBoolean full = new AtomicBoolean(true);
        kafka.produce(FIRST, offset -> new Exhausting(offset, full::get));
        kafka.produce(FIRST, "3");
        run();
        assertThat(stored()).isEmpty();

        full.set(false);
        millis.addAndGet(Duration.ofMinutes(1).toMillis());
        run();

        assertThat(stored()).containsExactly(2L, 3L);
        assertThat(status(FIRST).state()).isEqualTo(ConsumerStatus.State.RUNNING);
    }

    @Test
    @Timeout(60)
    void aConsumersThreadOutlivesAnyError() throws InterruptedException {
        kafka.produce(FIRST, "1");
        kafka.failOnce(new LinkageError("injected"));

        try (KafkaStreams streams = new KafkaStreams(node.environment(), table -> kafka)) {
            streams.follow();
            while (machine.rowCount("target") == 0) {
                millis.addAndGet(100);
                Thread.sleep(10);
            }

            assertThat(streams.find(machine.table("queue"))
                            .orElseThrow()
                            .statuses()
                            .get(0)
                            .activity()
                            .failures())
                    .extracting(ConsumerStatus.Failure::text)
                    .containsExactly("java.lang.LinkageError: injected");
        }
    }

    @Test
    void aReadAsksAPeerThatHasJustFailed() throws IOException {
        try (SimulatedCluster cluster = new SimulatedCluster(
                directory, Defect.NONE, executor, clock, new Random(1), (frozen, takeOver) -> {})) {
            SimulatedCluster.Replica holder = cluster.replicas().get(0);
            SimulatedCluster.Replica reader = cluster.replicas().get(1);
            holder.start();
            Table gaps = BuiltInTable.GAPS.in(holder.node().latest());
            try (WriteBatch batch = new WriteBatch(
                    new ViewPipeline(gaps, List.of()),
                    holder.node().context(holder.node().latest()))) {
                batch.insert(Block.ofRows(
                        gaps.storedFields(),
                        List.of(gaps.storedFields().stream()
                                .map(field -> DefaultValues.of(field.type()))
                                .toList())));
                batch.commit(Stream.of(), Optional.empty(), 0, transaction -> {});
            }
            reader.start();
            String select = "SELECT first_offset FROM system.kafka_gaps";

            holder.setCutOff(true);
            assertThatThrownBy(() -> reader.rows(select)).hasMessageContaining("cannot be asked");
            holder.setCutOff(false);

            assertThat(reader.rows(select)).containsExactly(List.of(0L));
        }
    }

    private void run() {
        for (int step = 0; step < 12; step++) {
            millis.addAndGet(600);
            consumer.step();
        }
    }

    private void seekToLatest() {
        steering().seek((Statement.SeekKafka)
                Parser.statement("SYSTEM SEEK KAFKA queue TO LATEST").statement());
    }

    private SeekAndSkip steering() {
        return new SeekAndSkip(node.kafka(machine.table("queue")), kafka, node.context(node.latest()));
    }

    private List<Object> stored() {
        return machine.rows("SELECT n FROM target ORDER BY n").stream()
                .map(row -> row.get(0))
                .toList();
    }

    private ConsumerStatus.PartitionStatus status(PartitionId partition) {
        return consumer.status().partitions().stream()
                .filter(status -> status.partition().equals(partition))
                .findFirst()
                .orElseThrow();
    }

    /** It can be copied, but it fails on its way to the decoder. */
    private record Exhausting(long offset, BooleanSupplier fails) implements Message {
        @Override
        public ByteBuffer value() {
            if (fails.getAsBoolean()
                    && StackWalker.getInstance()
                            .walk(frames -> frames.noneMatch(
                                    frame -> frame.getClassName().endsWith("CopiedMessage")))) {
                throw new OutOfMemoryError("injected");
            }
            return ByteBuffer.wrap(new byte[] {'2'});
        }

        @Override
        public long timestampMillis() {
            return 0;
        }

        @Override
        public ByteBuffer key() {
            return null;
        }

        @Override
        public List<Header> headers() {
            return List.of();
        }
    }
}

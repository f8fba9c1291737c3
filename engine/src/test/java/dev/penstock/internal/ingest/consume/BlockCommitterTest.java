package dev.penstock.internal.ingest.consume;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.ingest.block.BlockBudget;
import dev.penstock.internal.ingest.block.OpenBlock;
import dev.penstock.internal.ingest.block.SealedBlock;
import dev.penstock.internal.ingest.block.VersionedPipeline;
import dev.penstock.internal.ingest.client.CopiedMessage;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.PollInterval;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import dev.penstock.internal.simulation.FaultlessNode;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.spi.FailureKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BlockCommitterTest {
    private static final PartitionId FIRST = new PartitionId("a", 0);
    private static final PartitionId SECOND = new PartitionId("a", 1);
    private static final String FAILING_AT_ZERO = "SELECT n + throwIf(n = 0) AS n FROM queue";

    private FaultlessNode node;
    private QueryEnvironment environment;
    private KafkaTable table;
    private ConsumerStatistics statistics;
    private AssignedPartitions assignment;
    private OpenBlock block;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        node = new FaultlessNode(directory);
        environment = node.environment();
    }

    @AfterEach
    void stop() {
        node.close();
    }

    @Test
    void rowsAndPositionsAreOneCommit() {
        consume("default", FAILING_AT_ZERO);
        read(FIRST, 1, 2);
        read(SECOND, 3);
        long before = latest().head().commit();

        assertThat(deliver()).isTrue();

        assertThat(latest().head().commit()).isEqualTo(before + 1);
        assertThat(stored()).containsExactly(1L, 2L, 3L);
        assertThat(position(FIRST).offset()).isEqualTo(2);
        assertThat(position(SECOND).offset()).isEqualTo(1);
    }

    @Test
    void aPositionMovesOverOffsetsThatHoldNoMessage() {
        consume("default", FAILING_AT_ZERO);
        read(FIRST, 1);
        assigned(FIRST).advanceTo(5);

        deliver();

        assertThat(position(FIRST).offset()).isEqualTo(5);
        assertThat(position(FIRST).rowsRead()).isEqualTo(1);
    }

    @Test
    void aMessageThatFailsInAViewBlocksOnlyItsOwnPartition() {
        consume("default", FAILING_AT_ZERO);
        read(FIRST, 1, 0, 2);
        read(SECOND, 3, 4);

        assertThat(deliver()).isTrue();

        assertThat(stored()).containsExactly(1L, 3L, 4L);
        assertThat(position(FIRST).offset()).isEqualTo(1);
        assertThat(position(FIRST).blockage().cause()).isEqualTo(PartitionPosition.Cause.BAD_MESSAGE);
        assertThat(position(SECOND).blockage()).isNull();
    }

    @Test
    void deadLettersAreCommittedTogetherWithTheGoodRows() {
        consume("dead_letter_queue", FAILING_AT_ZERO);
        read(FIRST, 1, 0, 2, 0);
        long before = latest().head().commit();

        assertThat(deliver()).isTrue();

        assertThat(latest().head().commit()).isEqualTo(before + 1);
        assertThat(stored()).containsExactly(1L, 2L);
        assertThat(deadLetterOffsets()).containsExactly(1L, 3L);
        assertThat(position(FIRST).offset()).isEqualTo(4);
    }

    @Test
    void aDeadLetterIsShownOnlyToThoseWhoMayReadAllOfItsKafkaTable() {
        consume("dead_letter_queue", FAILING_AT_ZERO);
        read(FIRST, 1, 0);
        deliver();
        Stream.of(
                        "CREATE USER reader, stranger, partial, restricted",
                        "GRANT SELECT ON system.dead_letter_queue TO reader, stranger, partial, restricted",
                        "GRANT SELECT ON queue TO reader, restricted",
                        "GRANT SELECT(n) ON queue TO partial",
                        "CREATE ROW POLICY some ON queue USING n > 0 TO restricted")
                .forEach(node::changeAccess);
        String letters = "SELECT kafka_offset FROM system.dead_letter_queue";

        assertThat(node.columnAs("reader", letters)).containsExactly(1L);
        assertThat(List.of("stranger", "partial", "restricted"))
                .allSatisfy(user -> assertThat(node.columnAs(user, letters + " WHERE NOT throwIf(raw_message != '')"))
                        .isEmpty());
    }

    @Test
    void anErrorInAJoinedTableIsAnOutageAndBlamesNoMessage() {
        node.define("CREATE VIEW broken AS SELECT number + throwIf(number = 1) AS n FROM numbers(3)");
        consume("dead_letter_queue", "SELECT n FROM queue JOIN broken USING (n)");
        read(FIRST, 1, 2);

        assertThatThrownBy(this::deliver)
                .satisfies(failure -> assertThat(FailureKind.of(failure)).isEqualTo(FailureKind.OUTAGE));

        assertThat(deadLetterOffsets()).isEmpty();
        assertThat(position(FIRST).offset()).isZero();
    }

    @Test
    void aBlockIsRejectedOnceAnotherOwnerHasMovedItsPosition() {
        consume("default", FAILING_AT_ZERO);
        read(FIRST, 1);
        read(SECOND, 2);
        environment
                .transactions()
                .commit(transaction ->
                        transaction.put(assigned(FIRST).key(), position(FIRST).movedTo(1, null, 1)));

        assertThat(deliver()).isFalse();

        assertThat(stored()).isEmpty();
        assertThat(position(SECOND).offset()).isZero();
    }

    @Test
    void aBlockIsRejectedOnceItsTableHasGainedAView() {
        consume("default", FAILING_AT_ZERO);
        read(FIRST, 1);
        node.define("CREATE MATERIALIZED VIEW second TO target AS SELECT n FROM queue");

        assertThat(deliver()).isFalse();

        assertThat(stored()).isEmpty();
        assertThat(position(FIRST).offset()).isZero();
    }

    private void consume(String errorMode, String view) {
        node.define("CREATE TABLE queue (n UInt8) ENGINE = Kafka('broker', 'a,b', 'group', 'CSV')"
                + " SETTINGS kafka_handle_error_mode = '" + errorMode + "'");
        node.define("CREATE TABLE target (n UInt64) ENGINE = MergeTree ORDER BY n");
        node.define("CREATE MATERIALIZED VIEW first TO target AS " + view);
        table = node.kafkaTable("queue");
        statistics = new ConsumerStatistics("queue", environment.clock());
        assignment = new AssignedPartitions(
                environment, table, node.broker(), new PositionSynchronizer(environment, table), statistics);
        assignment.assign(List.of(FIRST, SECOND));
        // The member is never polled, so it needs no listener.
        assignment.initializeAssigned(node.broker().join(0, PollInterval.RESPONSIVE, null));
        QueryContext context = environment.context(latest());
        block = new OpenBlock(table, VersionedPipeline.of(table.table().id(), context), new BlockBudget(), context);
    }

    private void read(PartitionId partition, int... values) {
        for (int value : values) {
            long offset = assigned(partition).nextOffset();
            block.add(partition, new CopiedMessage(offset, 0, Bytes.EMPTY, Bytes.of(value + "\n"), List.of()), false);
            assigned(partition).advanceTo(offset + 1);
        }
    }

    private boolean deliver() {
        try (SealedBlock sealed = block.seal()) {
            return new BlockCommitter(environment, table, sealed, assignment, statistics).deliver();
        }
    }

    private AssignedPartition assigned(PartitionId partition) {
        return assignment.find(partition).orElseThrow();
    }

    private Snapshot latest() {
        return environment.transactions().latest();
    }

    private PartitionPosition position(PartitionId partition) {
        return latest().get(assigned(partition).key()).orElseThrow();
    }

    private List<Object> stored() {
        return node.column("SELECT n FROM target ORDER BY n");
    }

    private List<Object> deadLetterOffsets() {
        return node.column("SELECT kafka_offset FROM system.dead_letter_queue ORDER BY kafka_offset");
    }
}

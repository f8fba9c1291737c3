package dev.penstock.internal.table.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.CommitFixture;
import dev.penstock.internal.meta.commit.CommitFixture.TestNode;
import dev.penstock.internal.table.merge.PartitionSchedule.TablePartition;
import dev.penstock.spi.FileChecksum;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PartitionScheduleTest {
    private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");

    private final PartitionSchedule schedule = new PartitionSchedule();
    private Table table;
    private Snapshot snapshot;

    @BeforeEach
    void createTable(@TempDir Path root) {
        try (CommitFixture fixture = new CommitFixture(root)) {
            TestNode node = fixture.startNode();
            node.commit(transaction -> transaction.createDatabase("default", "", false));
            table = node.create("CREATE TABLE default.t (n UInt8) ENGINE = MergeTree PARTITION BY n ORDER BY n");
            snapshot = node.latest();
        }
    }

    private Part add(String partition, long block) {
        Part part = new Part(
                UUID.randomUUID(),
                table.id(),
                0,
                new Part.Partition(partition, partition),
                block,
                block,
                0,
                1,
                new FileChecksum(1, 0),
                0,
                List.of(),
                List.of(),
                null);
        snapshot = snapshot.with(StoreKey.of(part), part, 0);
        return part;
    }

    private List<String> dismissDue(Instant time) {
        List<TablePartition> due = schedule.due(snapshot, time);
        due.forEach(schedule::dismiss);
        return due.stream().map(TablePartition::partition).toList();
    }

    @Test
    void onlyPartitionsThatGainOrLoseAPartAreDueAgain() {
        Part first = add("a", 1);
        add("a", 2);
        add("b", 3);
        assertThat(dismissDue(NOW)).containsExactlyInAnyOrder("a", "b");
        assertThat(dismissDue(NOW)).isEmpty();

        add("b", 4);
        assertThat(dismissDue(NOW)).containsExactly("b");

        snapshot = snapshot.without(StoreKey.of(first).path());
        assertThat(dismissDue(NOW)).containsExactly("a");
    }

    @Test
    void aPostponedPartitionIsDueAtItsTimeOrAfterDdl() {
        TablePartition key = TablePartition.of(add("a", 1));
        dismissDue(NOW);
        schedule.postpone(key, NOW.plusSeconds(60));
        assertThat(dismissDue(NOW.plusSeconds(59))).isEmpty();
        assertThat(dismissDue(NOW.plusSeconds(60))).containsExactly("a");

        schedule.postpone(key, NOW.plusSeconds(60));
        snapshot = snapshot.with(StoreKey.of(table), snapshot.entryWith(table), 1);
        assertThat(dismissDue(NOW)).containsExactly("a");
    }

    @Test
    void partitionsListThePartsThatTheEntriesDo() {
        Random random = new Random(1);
        List<Part> parts = new ArrayList<>();
        for (int step = 0; step < 300; step++) {
            if (parts.isEmpty() || random.nextInt(3) > 0) {
                parts.add(add("p" + random.nextInt(4), random.nextLong()));
            } else {
                snapshot = snapshot.without(
                        StoreKey.of(parts.remove(random.nextInt(parts.size()))).path());
            }
            assertThat(snapshot.partitions(table))
                    .containsExactlyInAnyOrderElementsOf(snapshot.parts(table).stream()
                            .collect(Collectors.groupingBy(Part::partition))
                            .values());
        }
    }
}

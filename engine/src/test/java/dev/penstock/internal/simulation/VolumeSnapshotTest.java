package dev.penstock.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.store.NodeLiveness;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.internal.table.write.WriteBatch;
import dev.penstock.spi.Host;
import dev.penstock.spi.Peers;
import dev.penstock.spi.s3.MemoryObjectStores;
import dev.penstock.spi.s3.S3Access;
import dev.penstock.spi.s3.S3Url;
import dev.penstock.spi.s3.StorageOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A snapshot of a volume has the store and the inodes of its original, on a machine with another boot id. */
@Tag("slow")
class VolumeSnapshotTest {
    private final MemoryObjectStores bucket = new MemoryObjectStores();
    private final MemoryStore store = new MemoryStore(Defect.NONE);
    private final List<SimulatedNode> running = new ArrayList<>();
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");

    @TempDir
    Path root;

    private PlanExecutor executor;
    private SimulatedNode original;
    private Set<String> objects;

    @BeforeEach
    void storeARow() throws IOException {
        executor = new PlanExecutor(root, root.resolve("spill"), 1L << 30);
        original = start(Files.createDirectory(root.resolve("original")), store);
        original.define("CREATE TABLE t (n UInt8) ENGINE = MergeTree ORDER BY n"
                + " SETTINGS disk = disk(type = s3, endpoint = 'http://s3.invalid/bucket/')");
        Table table = original.table("t");
        try (WriteBatch batch = new WriteBatch(
                new ViewPipeline(table, List.of()),
                original.node().context(original.node().latest()))) {
            batch.insert(Block.ofRows(table.storedFields(), List.of(List.of(7L))));
            batch.commit(Stream.of(), Optional.empty(), 0, transaction -> {});
        }
        passMinutes(2);
        objects = bucket.keys();
        assertThat(objects).hasSize(1);
    }

    @AfterEach
    void stop() {
        running.forEach(SimulatedNode::close);
        executor.close();
    }

    @Test
    void aSnapshotBesideItsOriginalDeletesNothingEvenOnceTheOriginalIsDown() throws IOException {
        SimulatedNode snapshot = startSnapshot();

        snapshot.define("DROP TABLE t");
        passMinutes(3);
        stop(original);
        passMinutes(60);

        assertThat(bucket.keys()).containsAll(objects);
        assertThat(start(original.root(), store).rows("SELECT n FROM t")).containsExactly(List.of(7L));
    }

    @Test
    void theOriginalSparesTheSnapshotsObjectsUntilTheProbesAreRemoved() throws IOException {
        SimulatedNode snapshot = startSnapshot();
        passMinutes(2);

        original.define("DROP TABLE t");
        passMinutes(60);
        assertThat(snapshot.rows("SELECT n FROM t")).containsExactly(List.of(7L));

        stop(snapshot);
        bucket.open(S3Url.parse("http://s3.invalid/bucket/"), S3Access.of(new S3Access.Anonymous()))
                .delete(bucket.keys().stream()
                        .filter(key -> key.contains("/probes/"))
                        .toList());
        passMinutes(2);
        assertThat(bucket.keys()).isEmpty();
    }

    @Test
    void aSnapshotThatReplacesItsOriginalDeletesAfterItsProbeAndLeavesNothing() throws IOException {
        stop(original);
        SimulatedNode snapshot = startSnapshot();

        snapshot.define("DROP TABLE t");
        passMinutes(4);
        assertThat(bucket.keys()).containsAll(objects);
        passMinutes(3);

        assertThat(bucket.keys()).isEmpty();
    }

    @Test
    void aRestartOnTheSameMachineDeletesAtOnce() {
        stop(original);

        start(original.root(), store).define("DROP TABLE t");
        passMinutes(1);

        assertThat(bucket.keys()).isEmpty();
    }

    private SimulatedNode startSnapshot() throws IOException {
        Path copy = Files.createDirectory(root.resolve("snapshot"));
        Files.createLink(copy.resolve("identity"), original.root().resolve("identity"));
        Files.writeString(
                copy.resolve("fingerprint"),
                Files.readString(original.root().resolve("fingerprint")).replaceFirst("\\S+\n", "another-boot\n"));
        return start(copy, store.settled());
    }

    private SimulatedNode start(Path directory, MemoryStore its) {
        SimulatedNode machine = new SimulatedNode(directory, new Faults(), Defect.NONE, its, executor, () -> now);
        machine.useStorage(new StorageOptions(bucket, Map.of(), Map.of()));
        machine.start(Host.Profile.lone(Map.of(), 0), NodeLiveness.ALONE, Peers.NONE);
        running.add(machine);
        return machine;
    }

    private void stop(SimulatedNode machine) {
        running.remove(machine);
        machine.close();
    }

    private void passMinutes(int minutes) {
        for (int minute = 0; minute < minutes; minute++) {
            now = now.plus(Duration.ofMinutes(1));
            running.forEach(machine -> machine.node().objects().cleaner().sweep());
        }
    }
}

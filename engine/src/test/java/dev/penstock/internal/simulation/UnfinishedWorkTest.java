package dev.penstock.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.meta.store.NodeLiveness;
import dev.penstock.internal.meta.store.StoreOperation;
import dev.penstock.spi.Host;
import dev.penstock.spi.Peers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Release 0.1.0 dropped and restored large tables in several commits, and could be stopped between two of them. */
class UnfinishedWorkTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"/dropped", "/staged"})
    void theNextStartRemovesWhatIsLeft(String root) throws IOException {
        MemoryStore store = new MemoryStore(Defect.NONE);
        UUID table = UUID.randomUUID();
        Path data = Files.createDirectory(directory.resolve("data"));
        try (PlanExecutor executor = new PlanExecutor(directory, directory.resolve("spill"), 1L << 30);
                SimulatedNode machine =
                        new SimulatedNode(data, new Faults(), Defect.NONE, store, executor, InstantSource.system())) {
            machine.start(Host.Profile.lone(Map.of(), 0), NodeLiveness.ALONE, Peers.NONE);
            machine.close();
            store.commit(List.of(
                    new StoreOperation.Put(root + "/" + table, StoreOperation.ABSENT, "\"" + UUID.randomUUID() + "\""),
                    new StoreOperation.Put("/tokens/" + table + "/1", StoreOperation.ABSENT, "{\"tokens\":[]}")));

            machine.start(Host.Profile.lone(Map.of(), 0), NodeLiveness.ALONE, Peers.NONE);

            assertThat(store.list(root)).isEmpty();
            assertThat(store.list("/tokens")).isEmpty();
        }
    }
}

package dev.penstock.internal.simulation;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** What the simulations of one test class share: a DuckDB, and the directory that it may read. */
final class SimulationRig implements BeforeAllCallback, AfterAllCallback {
    private Path root;
    private PlanExecutor executor;

    /** {@code -Dsimulation.seeds=N} runs more of them, and {@code -Dsimulation.first=S} starts from another. */
    static LongStream seeds(long byDefault) {
        return LongStream.iterate(Long.getLong("simulation.first", 1), seed -> seed + 1)
                .limit(Long.getLong("simulation.seeds", byDefault));
    }

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        root = Files.createTempDirectory("simulation");
        executor = new PlanExecutor(root, root.resolve("spill"), 1L << 30);
    }

    Path newDirectory() throws IOException {
        return Files.createTempDirectory(root, "cluster");
    }

    PlanExecutor executor() {
        return executor;
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException {
        executor.close();
        MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
    }
}

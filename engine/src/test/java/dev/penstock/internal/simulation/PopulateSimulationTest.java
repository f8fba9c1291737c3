package dev.penstock.internal.simulation;

import dev.penstock.internal.exec.duckdb.PlanExecutor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A view with POPULATE ends up with each row of its source once, whatever streams, INSERTs and faults do meanwhile. */
@Tag("slow")
class PopulateSimulationTest {
    @TempDir
    static Path directories;

    private static PlanExecutor executor;

    @BeforeAll
    static void open() {
        executor = new PlanExecutor(directories, directories.resolve("spill"), 1L << 30);
    }

    @AfterAll
    static void close() {
        executor.close();
    }

    static LongStream seeds() {
        return LongStream.iterate(Long.getLong("simulation.first", 1), seed -> seed + 1)
                .limit(Long.getLong("simulation.seeds", 20));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @Timeout(60)
    @Execution(ExecutionMode.CONCURRENT)
    void underRandomFaults(long seed) throws IOException {
        try (PopulateSimulation simulation =
                new PopulateSimulation(seed, Files.createTempDirectory(directories, "cluster"), executor)) {
            simulation.run(60);
        }
    }
}

package dev.penstock.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.exec.duckdb.PlanExecutor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Through POPULATE and REBUILD each message is in each table once, and no snapshot shows a table half built. */
@Tag("slow")
class ReplaySimulationTest {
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
                .limit(Long.getLong("simulation.seeds", 10));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @Timeout(60)
    @Execution(ExecutionMode.CONCURRENT)
    void underRandomFaults(long seed) throws IOException {
        try (ReplaySimulation simulation =
                new ReplaySimulation(seed, Files.createTempDirectory(directories, "cluster"), executor)) {
            simulation.runAtRandom(120);
        }
    }

    @Test
    void theLastCommitNoticesMessagesThatGotPastItsLock() throws IOException {
        try (ReplaySimulation simulation =
                new ReplaySimulation(1, Files.createTempDirectory(directories, "cluster"), executor)) {
            simulation.overtakeLastCommit();
        }
    }

    @Test
    void aRebuildLeavesAloneATableThatHasTakenTheName() throws IOException {
        try (ReplaySimulation simulation =
                new ReplaySimulation(1, Files.createTempDirectory(directories, "cluster"), executor)) {
            assertThat(simulation.exchangeDuringRebuild().error()).contains("dropped or renamed during its rebuild");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POWER_CUT", "LOST_REPLY"})
    @Timeout(300)
    void withAFaultAtEveryStepOfARebuild(Faults.Fault fault) throws IOException {
        try (ReplaySimulation simulation =
                new ReplaySimulation(1, Files.createTempDirectory(directories, "cluster"), executor)) {
            assertThat(simulation.strikeEveryStep(fault)).isGreaterThan(5);
        }
    }
}

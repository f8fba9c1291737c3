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

/** A view's messages reach their topic once each and in order, whatever happens to the nodes that commit and send them. */
@Tag("slow")
class OutboxSimulationTest {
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
                .limit(Long.getLong("simulation.seeds", 3));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @Timeout(60)
    @Execution(ExecutionMode.CONCURRENT)
    void underRandomFaults(long seed) throws IOException {
        try (OutboxSimulation simulation =
                new OutboxSimulation(seed, Files.createTempDirectory(directories, "cluster"), executor)) {
            simulation.runAtRandom(120);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POWER_CUT", "LOST_REPLY", "OVERTAKEN"})
    @Timeout(300)
    void withAFaultAtEveryStep(Faults.Fault fault) throws IOException {
        try (OutboxSimulation simulation =
                new OutboxSimulation(1, Files.createTempDirectory(directories, "cluster"), executor)) {
            assertThat(simulation.strikeEveryStep(fault)).contains("fence other producers", "commit in Kafka");
        }
    }

    @Test
    void aDroppedTablesMessagesAreStillSent() throws IOException {
        try (OutboxSimulation simulation =
                new OutboxSimulation(1, Files.createTempDirectory(directories, "cluster"), executor)) {
            simulation.dropWithUnsentMessages();
        }
    }
}

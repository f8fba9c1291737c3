package dev.penstock.internal.simulation;

import java.io.IOException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A backup of two shards, made during ingest, is restored with no gap and no repeat. */
@Tag("slow")
class BackupSimulationTest {
    @RegisterExtension
    static final SimulationRig RIG = new SimulationRig();

    static LongStream seeds() {
        return SimulationRig.seeds(3);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @Timeout(60)
    @Execution(ExecutionMode.CONCURRENT)
    void underRandomFaults(long seed) throws IOException {
        try (BackupSimulation simulation = new BackupSimulation(seed, RIG.newDirectory(), RIG.executor())) {
            simulation.run();
        }
    }
}

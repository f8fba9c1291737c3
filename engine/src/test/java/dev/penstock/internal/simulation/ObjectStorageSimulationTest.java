package dev.penstock.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** No row is lost, no object goes while it may be read, and no orphan stays, whatever happens to uploads, moves and deletes. */
@Tag("slow")
class ObjectStorageSimulationTest {
    @RegisterExtension
    static final SimulationRig RIG = new SimulationRig();

    static LongStream seeds() {
        return SimulationRig.seeds(2);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @Timeout(120)
    void underRandomFaults(long seed) throws IOException {
        try (ObjectStorageSimulation simulation =
                new ObjectStorageSimulation(seed, RIG.newDirectory(), RIG.executor())) {
            simulation.runAtRandom(120);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POWER_CUT", "LOST_REPLY"})
    @Timeout(300)
    void withAFaultAtEveryStep(Faults.Fault fault) throws IOException {
        try (ObjectStorageSimulation simulation = new ObjectStorageSimulation(1, RIG.newDirectory(), RIG.executor())) {
            assertThat(simulation.strikeEveryStep(fault))
                    .containsSubsequence(
                            "PutObject", "commit", "PutObject", "commit", "PutObject", "commit", "DeleteObjects");
        }
    }

    @Test
    void aReplicaWithAWipedDiskServesTheTableWithoutCopyingIt() throws IOException {
        try (ObjectStorageSimulation simulation = new ObjectStorageSimulation(1, RIG.newDirectory(), RIG.executor())) {
            simulation.serveFromAWipedDisk();
        }
    }
}

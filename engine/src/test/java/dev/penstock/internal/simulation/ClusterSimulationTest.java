package dev.penstock.internal.simulation;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each message lands once in every target of every replica, whatever goes wrong. {@code -Dsimulation.seeds=N} runs more
 * seeds, and {@code -Dsimulation.first=S} starts from another.
 */
@Tag("slow")
class ClusterSimulationTest {
    @RegisterExtension
    static final SimulationRig RIG = new SimulationRig();

    private static final int ACTIONS = 60;

    static LongStream seeds() {
        return SimulationRig.seeds(50);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @Execution(ExecutionMode.CONCURRENT)
    void underRandomFaults(long seed) throws IOException {
        run(seed, Defect.NONE);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSITIONS_NOT_CHECKED", "HEAD_NOT_CHECKED", "DIRECTORIES_NOT_SYNCED"})
    void theSimulationCatchesARemovedSafeguard(Defect defect) {
        assertThatThrownBy(() -> {
                    for (long seed = 1; seed <= 50; seed++) {
                        run(seed, defect);
                    }
                })
                .isInstanceOf(AssertionError.class);
    }

    private static void run(long seed, Defect defect) throws IOException {
        try (ClusterSimulation simulation = new ClusterSimulation(seed, RIG.newDirectory(), RIG.executor(), defect)) {
            simulation.run(ACTIONS);
        }
    }
}

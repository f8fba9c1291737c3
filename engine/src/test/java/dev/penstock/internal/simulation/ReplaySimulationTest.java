package dev.penstock.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Through POPULATE and REBUILD each message is in each table once, and no snapshot shows a table half built. */
@Tag("slow")
class ReplaySimulationTest {
    @RegisterExtension
    static final SimulationRig RIG = new SimulationRig();

    static LongStream seeds() {
        return SimulationRig.seeds(10);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @Timeout(60)
    @Execution(ExecutionMode.CONCURRENT)
    void underRandomFaults(long seed) throws IOException {
        try (ReplaySimulation simulation = new ReplaySimulation(seed, RIG.newDirectory(), RIG.executor())) {
            simulation.runAtRandom(120);
        }
    }

    @Test
    void theLastCommitNoticesMessagesThatGotPastItsLock() throws IOException {
        try (ReplaySimulation simulation = new ReplaySimulation(1, RIG.newDirectory(), RIG.executor())) {
            simulation.overtakeLastCommit();
        }
    }

    @Test
    void aRebuildLeavesAloneATableThatHasTakenTheName() throws IOException {
        try (ReplaySimulation simulation = new ReplaySimulation(1, RIG.newDirectory(), RIG.executor())) {
            assertThat(simulation.exchangeDuringRebuild().error()).contains("dropped or renamed during its rebuild");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POWER_CUT", "LOST_REPLY"})
    @Timeout(300)
    void withAFaultAtEveryStepOfARebuild(Faults.Fault fault) throws IOException {
        try (ReplaySimulation simulation = new ReplaySimulation(1, RIG.newDirectory(), RIG.executor())) {
            assertThat(simulation.strikeEveryStep(fault)).isGreaterThan(5);
        }
    }
}

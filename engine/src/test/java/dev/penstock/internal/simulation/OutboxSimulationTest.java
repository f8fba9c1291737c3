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

/** A view's messages reach their topic once each and in order, whatever happens to the nodes that commit and send them. */
@Tag("slow")
class OutboxSimulationTest {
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
        try (OutboxSimulation simulation = new OutboxSimulation(seed, RIG.newDirectory(), RIG.executor())) {
            simulation.runAtRandom(120);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POWER_CUT", "LOST_REPLY", "OVERTAKEN"})
    @Timeout(300)
    void withAFaultAtEveryStep(Faults.Fault fault) throws IOException {
        try (OutboxSimulation simulation = new OutboxSimulation(1, RIG.newDirectory(), RIG.executor())) {
            assertThat(simulation.strikeEveryStep(fault)).contains("fence other producers", "commit in Kafka");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POWER_CUT", "LOST_REPLY"})
    void anOutcomeThatKafkaHasForgottenStopsTheOutbox(Faults.Fault fault) throws IOException {
        try (OutboxSimulation simulation = new OutboxSimulation(1, RIG.newDirectory(), RIG.executor())) {
            simulation.forgetATransactionInDoubt(fault);
        }
    }

    @Test
    void aDroppedTablesMessagesAreStillSent() throws IOException {
        try (OutboxSimulation simulation = new OutboxSimulation(1, RIG.newDirectory(), RIG.executor())) {
            simulation.dropWithUnsentMessages();
        }
    }
}

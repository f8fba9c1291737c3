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

/** A view with POPULATE ends up with each row of its source once, whatever streams, INSERTs and faults do meanwhile. */
@Tag("slow")
class PopulateSimulationTest {
    @RegisterExtension
    static final SimulationRig RIG = new SimulationRig();

    static LongStream seeds() {
        return SimulationRig.seeds(20);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @Timeout(60)
    @Execution(ExecutionMode.CONCURRENT)
    void underRandomFaults(long seed) throws IOException {
        try (PopulateSimulation simulation = new PopulateSimulation(seed, RIG.newDirectory(), RIG.executor())) {
            simulation.run(60);
        }
    }
}

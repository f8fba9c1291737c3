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

/** A query across shards never sees targets apart, and each message lands once in one shard, whatever goes wrong. */
@Tag("slow")
class ShardSimulationTest {
    @RegisterExtension
    static final SimulationRig RIG = new SimulationRig();

    static LongStream seeds() {
        return SimulationRig.seeds(6);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @Timeout(60)
    @Execution(ExecutionMode.CONCURRENT)
    void underRandomFaults(long seed) throws IOException {
        try (ShardSimulation simulation = new ShardSimulation(
                seed, seed % 3 != 0, seed % 2 == 0 ? "s3" : "default", RIG.newDirectory(), RIG.executor())) {
            simulation.run(60);
        }
    }
}

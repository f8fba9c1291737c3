package dev.penstock.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.column.Bytes;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A lost part comes back with exactly its rows, in its place among the others, or else stays lost and is reported. */
@Tag("slow")
@Execution(ExecutionMode.CONCURRENT)
class RepairSimulationTest {
    @RegisterExtension
    static final SimulationRig RIG = new SimulationRig();

    private static final String GAPS = "SELECT reason FROM system.kafka_gaps";

    static LongStream seeds() {
        return SimulationRig.seeds(3);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void underRandomFaultsEachMessageIsBackOnceAndLaterRowsStillWin(long seed) throws IOException {
        try (RepairSimulation simulation = start(seed)) {
            simulation.stream(5);
            assertThat(simulation.merge("twice")).isTrue();
            simulation.stream(1);
            simulation.loseDisk();
            simulation.stream(2);
            simulation.repairUnderFaults(60);

            assertThat(simulation.finishRepairs()).isEmpty();
            simulation.checkRows(9);
            assertThat(simulation.rows(GAPS)).isEmpty();
        }
    }

    @Test
    void aDeadLetterStaysOutEvenIfItIsLostToo() throws IOException {
        try (RepairSimulation simulation = start(1)) {
            simulation.stream(2);
            simulation.kafka.produce(SimulatedKafka.PARTITIONS.get(0), "oops");
            simulation.stream(1);
            simulation.loseDisk();

            assertThat(simulation.finishRepairs()).isEmpty();
            assertThat(simulation.rows("SELECT position FROM raw")).hasSize(12);
        }
    }

    @Test
    void nothingIsRepairedByAnotherView() throws IOException {
        assertStillLost(
                simulation -> simulation.run(
                        "ALTER TABLE from_queue ON CLUSTER c MODIFY QUERY " + RepairSimulation.FEED + " WHERE n = 1"),
                "twice");
    }

    @Test
    void nothingIsRepairedFromAnotherTopic() throws IOException {
        assertStillLost(simulation -> simulation.kafka.recreate("a"), "raw", "newest", "twice");
    }

    @Test
    void nothingIsRepairedFromACompactedTopic() throws IOException {
        assertStillLost(simulation -> simulation.kafka.setCompacted(Set.of("b")), "raw", "newest", "twice");
    }

    /** The lost messages are at offsets 1 and 2, and only the second gave rows to the table newest. */
    @Test
    void retentionBarsOnlyThePartsWhoseMessagesItHasTaken() throws IOException {
        assertStillLost(simulation -> simulation.kafka.expireBefore(2), "raw", "twice");
    }

    @Test
    void aMutationIsNotUndone() throws IOException {
        assertStillLost(
                simulation -> simulation.run("ALTER TABLE newest ON CLUSTER c UPDATE position = 7 WHERE position = 2"),
                "newest");
    }

    @Test
    void aPartIsNotRepairedWithoutTheOthersOfItsCommit() throws IOException {
        assertStillLost(
                simulation -> simulation.run(
                        "ALTER TABLE twice ON CLUSTER c DROP PART '" + simulation.lastPartOf("twice") + "'"),
                "twice");
    }

    @Test
    void aReplayedLetterIsNotRepeated() throws IOException {
        try (RepairSimulation simulation = start(1)) {
            simulation.kafka.produce(SimulatedKafka.PARTITIONS.get(0), "oops");
            simulation.stream(1);
            simulation.replayDeadLetters();
            simulation.loseDisk();

            assertThat(simulation.finishRepairs()).contains("raw");
        }
    }

    private static void assertStillLost(Consumer<RepairSimulation> change, String... tables) throws IOException {
        try (RepairSimulation simulation = start(1)) {
            simulation.stream(2);
            change.accept(simulation);
            simulation.loseDisk();

            assertThat(simulation.finishRepairs()).containsExactly(tables);
            assertThat(simulation.rows(GAPS)).isNotEmpty().containsOnly(List.of(Bytes.of("lost_part")));
        }
    }

    private static RepairSimulation start(long seed) throws IOException {
        return new RepairSimulation(seed, RIG.newDirectory(), RIG.executor());
    }
}

package dev.penstock.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.simulation.Faults.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each message lands once in every target, whatever goes wrong. {@code -Dsimulation.seeds=N} runs more seeds, and
 * {@code -Dsimulation.first=S} starts from another.
 */
@Tag("slow")
class ExactlyOnceTest {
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
                .limit(Long.getLong("simulation.seeds", 30));
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void atEveryStepOfAStartACommitAndAMerge(Fault fault) throws IOException {
        strikeEveryStep(fault, Defect.NONE);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void underRandomFaultsAndRebalances(long seed) throws IOException {
        Random random = new Random(seed);
        try (Simulation simulation = simulation(Defect.NONE)) {
            SimulatedKafka.PARTITIONS.forEach(partition -> simulation.produce(partition, false));
            simulation.setUpSlowly(() -> random.ints(random.nextInt(6), 0, 2).forEach(simulation::step));
            for (int action = 0; action < 60; action++) {
                actAtRandom(simulation, random);
            }
            simulation.checkEveryMessageLandedOnce();
        }
    }

    static LongStream fewerSeeds() {
        return seeds().filter(seed -> seed % 3 == 0);
    }

    /** Leaders change, some with a part of the log, while brokers with and without topic ids take turns. */
    @ParameterizedTest(name = "seed {0}")
    @MethodSource("fewerSeeds")
    void underTruncationsAndABrokerUpgrade(long seed) throws IOException {
        Random random = new Random(seed);
        try (Simulation simulation = simulation(Defect.NONE)) {
            simulation.setHasTopicIds(false);
            simulation.setStopped(false);
            for (int action = 0; action < 100; action++) {
                PartitionId partition = SimulatedKafka.PARTITIONS.get(random.nextInt(3));
                switch (random.nextInt(16)) {
                    case 0, 1 -> {
                        simulation.elect(partition, random.nextInt(4));
                        random.ints(random.nextInt(6)).forEach(unused -> simulation.produce(partition, false));
                    }
                    case 2, 3 -> simulation.followAdvice();
                    case 4 -> simulation.setHasTopicIds(random.nextInt(100) < action);
                    case 5 -> simulation.cutPower();
                    default -> actAtRandom(simulation, random);
                }
            }
            simulation.setHasTopicIds(true);
            simulation.checkEveryMessageLandedOnce();
        }
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"NONE", "HEAD_NOT_CHECKED"})
    void theSimulationCatchesARemovedSafeguard(Defect defect) {
        Fault exposing = switch (defect) {
            case POSITIONS_NOT_CHECKED, PARTS_NOT_CHECKED -> Fault.OVERTAKEN;
            case WRITER_NOT_CHECKED -> Fault.ARRIVAL_AFTER_GIVING_UP;
            default -> Fault.POWER_CUT;
        };
        String symptom = switch (defect) {
            case POSITIONS_NOT_CHECKED -> "Kafka is never ahead of the data|not expected";
            case PARTS_NOT_CHECKED -> "the targets move together";
            case DIRECTORIES_NOT_SYNCED, FILES_NOT_SYNCED -> "is lost|cannot be read|No files found";
            default -> "is lost|rounds to catch up|not expected";
        };
        assertThatThrownBy(() -> strikeEveryStep(exposing, defect))
                .isInstanceOf(AssertionError.class)
                .hasMessageFindingMatch(symptom);
    }

    private static void strikeEveryStep(Fault fault, Defect defect) throws IOException {
        List<String> steps = runScript(Fault.NONE, 0, defect);
        assertThat(steps)
                .contains(
                        "sync part", "sync directory", "commit", "write last-commit", "tell Kafka", "delete", "rename");
        for (int step = 0; step < steps.size(); step++) {
            try {
                if (canStrike(fault, steps.get(step))) {
                    runScript(fault, step, defect);
                }
            } catch (AssertionError e) {
                throw new AssertionError(
                        "%s at step %d (%s): %s".formatted(fault, step, steps.get(step), e.getMessage()), e);
            }
        }
    }

    private static boolean canStrike(Fault fault, String step) {
        return switch (fault) {
            case OVERTAKEN -> step.equals("sync part");
            case LATE_ARRIVAL, ARRIVAL_AFTER_GIVING_UP -> step.equals("commit");
            case LOST_REPLY -> step.equals("commit") || step.equals("tell Kafka");
            default -> true;
        };
    }

    /** A first start, two blocks and a merge. Returns the steps that they took. */
    private static List<String> runScript(Fault fault, int step, Defect defect) throws IOException {
        try (Simulation simulation = simulation(defect)) {
            simulation.faults().arm(fault, step);
            for (int i = 0; i < 7; i++) {
                simulation.produce(SimulatedKafka.PARTITIONS.get(i % 3), i == 5);
            }
            simulation.setStopped(false);
            for (int i = 0; i < 4; i++) {
                simulation.step(0);
            }
            simulation.merge("direct");
            List<String> steps = simulation.faults().steps();
            simulation.produce(SimulatedKafka.PARTITIONS.get(0), false);
            simulation.checkEveryMessageLandedOnce();
            return steps;
        }
    }

    private static void actAtRandom(Simulation simulation, Random random) {
        switch (random.nextInt(14)) {
            case 0, 1, 2 ->
                random.ints(1 + random.nextInt(3), 0, 3)
                        .forEach(partition ->
                                simulation.produce(SimulatedKafka.PARTITIONS.get(partition), random.nextInt(8) == 0));
            case 3 -> simulation.rebalance(partition -> random.nextInt(2), random.nextInt(3));
            case 4 -> simulation.merge(Simulation.TARGETS.get(random.nextInt(3)));
            case 5, 6 ->
                simulation
                        .faults()
                        .arm(List.of(Fault.values()).get(random.nextInt(Fault.values().length)), random.nextInt(12));
            case 7 -> simulation.setStopped(random.nextInt(4) == 0);
            default -> simulation.step(random.nextInt(2));
        }
    }

    private static Simulation simulation(Defect defect) throws IOException {
        return new Simulation(Files.createTempDirectory(directories, "node"), executor, defect);
    }
}

package dev.penstock.internal.table.collapse;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;
import org.jspecify.annotations.Nullable;

/**
 * FINAL equals a plain model of each engine, however the rows are cut into inserts and merged. An insert collapses its
 * own rows unless it is told not to, so inserts also stand for merges of parts that are not the oldest.
 */
class FinalTest {
    private record Row(
            int key,
            int version,
            int sign,
            int amount,
            @Nullable Integer note) {
        Row cancelled() {
            return new Row(key, version, -1, amount, note);
        }

        String values() {
            return "(%d, %d, %d, %d, %s)".formatted(key, version, sign, amount, note);
        }
    }

    private record Step(List<Row> rows, boolean collapsesOnInsert, boolean thenMerges) {}

    private Path directory;
    private TestEngine engine;

    @BeforeProperty
    void open() throws IOException {
        directory = Files.createTempDirectory("final");
        engine = new TestEngine(directory);
    }

    @AfterProperty
    void close() throws IOException {
        engine.close();
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    @Provide
    Arbitrary<List<Step>> histories() {
        Arbitrary<Row> row = Combinators.combine(
                        Arbitraries.integers().between(0, 3),
                        Arbitraries.integers().between(0, 2),
                        Arbitraries.of(1, -1),
                        Arbitraries.of(-100, -1, 0, 1, 100),
                        Arbitraries.integers().between(0, 99).injectNull(0.4))
                .as(Row::new);
        Arbitrary<Boolean> either = Arbitraries.of(true, false);
        return Combinators.combine(row.list().ofMinSize(1).ofMaxSize(8), either, either)
                .as(Step::new)
                .list()
                .ofMinSize(2)
                .ofMaxSize(5);
    }

    @Property(tries = 10, seed = "1")
    void replacingKeepsTheLastRowOfTheHighestVersionUnlessItIsDeleted(@ForAll("histories") List<Step> steps) {
        load(
                "ReplacingMergeTree(version, gone)",
                "version UInt8, gone UInt8, note Nullable(UInt8)",
                "version, sign < 0 AS gone, note",
                steps);

        assertFinal(
                "version, note",
                steps,
                rows -> rows.stream()
                        .reduce((kept, row) -> row.version >= kept.version ? row : kept)
                        .filter(row -> row.sign > 0)
                        .map(row -> line(row.version, row.note))
                        .stream());
    }

    @Property(tries = 10, seed = "2")
    void summingWrapsAndDropsZeros(@ForAll("histories") List<Step> steps) {
        load("SummingMergeTree", "amount Int8, sign Int64", "amount, sign", steps);

        assertFinal("amount, sign", steps, rows -> {
            byte amount = (byte) rows.stream().mapToInt(Row::amount).sum();
            int sign = rows.stream().mapToInt(Row::sign).sum();
            return amount == 0 && sign == 0 ? Stream.of() : Stream.of(line(amount, sign));
        });
    }

    @Property(tries = 10, seed = "3")
    void aggregatingFoldsInTheOrderOfInsertion(@ForAll("histories") List<Step> steps) {
        load(
                "AggregatingMergeTree",
                "notes AggregateFunction(uniq, Nullable(UInt8)), best AggregateFunction(argMax, Int8, UInt8), "
                        + "amounts SimpleAggregateFunction(groupArrayArray, Array(Int8))",
                "initializeAggregation('uniqState', note) AS notes, "
                        + "initializeAggregation('argMaxState', amount, version) AS best, [amount] AS amounts",
                steps);

        assertFinal(
                "finalizeAggregation(notes), finalizeAggregation(best), amounts",
                steps,
                rows -> Stream.of(line(
                        notes(rows).distinct().count(),
                        rows.stream()
                                .reduce((kept, row) -> row.version > kept.version ? row : kept)
                                .orElseThrow()
                                .amount,
                        rows.stream().map(row -> Integer.toString(row.amount)).collect(joining(",", "[", "]")))));
    }

    @Property(tries = 10, seed = "4")
    void coalescingKeepsTheLastValueThatIsNotNull(@ForAll("histories") List<Step> steps) {
        load("CoalescingMergeTree", "amount Int8, note Nullable(UInt8)", "amount, note", steps);

        assertFinal(
                "amount, note",
                steps,
                rows -> Stream.of(line(
                        rows.get(rows.size() - 1).amount,
                        notes(rows).reduce((earlier, later) -> later).orElse(null))));
    }

    @Property(tries = 10, seed = "5")
    void collapsingKeepsTheStateThatWasNotCancelled(@ForAll("histories") List<Step> changes) {
        List<Step> steps = alternating(changes);
        load("CollapsingMergeTree(sign)", "sign Int8, amount Int8, note Nullable(UInt8)", "sign, amount, note", steps);

        assertFinal(
                "amount, note",
                steps,
                rows -> Stream.of(rows.get(rows.size() - 1))
                        .filter(row -> row.sign > 0)
                        .map(row -> line(row.amount, row.note)));
    }

    @Property(tries = 10, seed = "6")
    void versionedCollapsingKeepsTheSurplusOfEachVersion(@ForAll("histories") List<Step> steps) {
        load("VersionedCollapsingMergeTree(sign, version)", "version UInt8, sign Int8", "version, sign", steps);

        assertFinal(
                "version, sign",
                steps,
                rows -> rows.stream()
                        .collect(Collectors.groupingBy(Row::version, Collectors.summingInt(Row::sign)))
                        .entrySet()
                        .stream()
                        .flatMap(net -> Collections.nCopies(
                                Math.abs(net.getValue()), line(net.getKey(), Integer.signum(net.getValue())))
                                .stream()));
    }

    /** What CollapsingMergeTree asks of its writers: each state is cancelled before the next. */
    private static List<Step> alternating(List<Step> changes) {
        Map<Integer, Row> states = new HashMap<>();
        List<Step> steps = new ArrayList<>();
        for (Step change : changes) {
            List<Row> rows = new ArrayList<>();
            for (Row row : change.rows) {
                Row state = states.remove(row.key);
                if (state == null) {
                    states.put(row.key, new Row(row.key, row.version, 1, row.amount, row.note));
                }
                rows.add(state == null ? requireNonNull(states.get(row.key)) : state.cancelled());
            }
            steps.add(new Step(rows, change.collapsesOnInsert, change.thenMerges));
        }
        return steps;
    }

    private void load(String tableEngine, String columns, String values, List<Step> steps) {
        engine.run(
                "DROP TABLE IF EXISTS feed",
                "DROP TABLE IF EXISTS source",
                "DROP TABLE IF EXISTS t",
                "CREATE TABLE source (k UInt8, version UInt8, sign Int8, amount Int8, note Nullable(UInt8)) ENGINE = Null",
                "CREATE TABLE t (k UInt8, " + columns + ") ENGINE = " + tableEngine + " ORDER BY k",
                "CREATE MATERIALIZED VIEW feed TO t AS SELECT k, " + values + " FROM source");
        for (Step step : steps) {
            engine.run(
                    "SET optimize_on_insert = " + step.collapsesOnInsert,
                    "INSERT INTO source VALUES "
                            + step.rows.stream().map(Row::values).collect(joining(", ")));
            if (step.thenMerges) {
                engine.run("OPTIMIZE TABLE t FINAL");
            }
        }
    }

    /** The model gets the rows of one key, oldest first. */
    private void assertFinal(String columns, List<Step> steps, Function<List<Row>, Stream<String>> model) {
        List<String> expected = steps.stream()
                .flatMap(step -> step.rows.stream())
                .collect(Collectors.groupingBy(Row::key))
                .entrySet()
                .stream()
                .flatMap(rows -> model.apply(rows.getValue()).map(line -> line(rows.getKey(), line)))
                .toList();
        assertThat(engine.run("SELECT k, " + columns + " FROM t FINAL").lines())
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    private static Stream<Integer> notes(List<Row> rows) {
        return rows.stream().flatMap(row -> Stream.ofNullable(row.note));
    }

    private static String line(@Nullable Object... values) {
        return Stream.of(values).map(value -> Objects.toString(value, "\\N")).collect(joining("\t"));
    }
}

package dev.penstock.internal.exec.compute;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.sql.aggregate.AggregateCall;
import dev.penstock.internal.sql.aggregate.term.AggregatedRelation;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.testing.RandomValues;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Aggregates in Java beside DuckDB's exact ones, for groups so small that the sketches are exact too. */
class JavaAggregationTest {
    private static final int ROW_COUNT = 5000;

    private static PlanExecutor executor;

    @BeforeAll
    static void open(@TempDir Path directory) {
        executor = new PlanExecutor(directory, directory.resolve("spill"), 256 << 20);
    }

    @AfterAll
    static void close() {
        executor.close();
    }

    @ParameterizedTest(name = "seed {0}, {1} bytes")
    @CsvSource({"1, 100000000", "2, 100000000", "3, 60000", "4, 20000", "5, 3000", "6, 0"})
    void keysOfAnyTypeGetTheirOwnRowsWithAnyMemory(long seed, long memoryBytes) {
        RandomValues values = new RandomValues(seed);
        Random random = new Random(seed);
        for (int round = 0; round < 4; round++) {
            // Repeated strings come as codes into a dictionary.
            List<Type> types = round == 3
                    ? List.of(SimpleType.STRING, SimpleType.STRING)
                    : List.of(values.type(round), values.type(0));
            AggregateStateMemory memory = new AggregateStateMemory(memoryBytes);

            Block result = run(grouped(types, values, random), memory);

            assertThat(result.rowCount()).isPositive();
            for (int row = 0; row < result.rowCount(); row++) {
                assertThat(result.column(0).get(row))
                        .as("%s", types)
                        .isEqualTo(result.column(1).get(row));
                assertThat(result.column(2).get(row))
                        .as("%s", types)
                        .isEqualTo(result.column(3).get(row));
            }
            assertThat(memory.allowsNewGroups()).isEqualTo(memoryBytes > 0);
        }
    }

    /** The first key comes in long runs, and the second in no order. Subtotals share the states of their groups. */
    private static Aggregate grouped(List<Type> keyTypes, RandomValues values, Random random) {
        List<Column> columns = new ArrayList<>();
        List<Variable> variables = new ArrayList<>();
        for (Type type : keyTypes) {
            Column choices = Column.of(type);
            IntStream.range(0, 20).forEach(i -> choices.append(values.value(type)));
            boolean inRuns = columns.isEmpty();
            columns.add(choices.take(IntStream.range(0, ROW_COUNT)
                    .map(row -> inRuns ? row / 700 : random.nextInt(20))
                    .toArray()));
            variables.add(Variable.fresh(type));
        }
        List<Term> keys = List.copyOf(variables);
        Variable number = Variable.fresh(UINT64);
        columns.add(LongColumn.of(ROW_COUNT, row -> random.nextInt(1000)));
        variables.add(number);
        Term isOdd = Terms.sql(UINT8, "{0} % 2", number);
        // The limit keeps Java from computing any of the plan before DuckDB runs it.
        Relation rows = new Relation.Limit(
                new Relation.BlockScan(new Block(columns, ROW_COUNT), variables), 0, OptionalLong.empty());
        return new Aggregate(
                rows,
                keys.stream().map(Assignment::of).toList(),
                List.of(
                        call("uniqIf", number, isOdd),
                        call("uniqExactIf", number, isOdd),
                        call("quantile", number),
                        call("quantileDeterministic", number, number)),
                List.of(keys, keys.subList(0, 1), List.of()));
    }

    private static Assignment call(String name, Term... arguments) {
        List<Term> terms = List.of(arguments);
        return Assignment.of(new AggregateCall(
                        name, List.of(), terms.stream().map(Term::type).toList())
                .bind()
                .result()
                .apply(AggregatedRelation.unordered(), terms));
    }

    private static Block run(Aggregate aggregate, AggregateStateMemory memory) {
        try (JavaAggregation inJava = new JavaAggregation(aggregate, memory)) {
            Relation input = aggregate.input();
            for (List<Assignment> step : inJava.inputSteps()) {
                input = new Relation.Extend(input, step);
            }
            Aggregate rewritten = inJava.rewritten();
            return executor.collect(Plan.of(
                    new Aggregate(input, rewritten.keys(), rewritten.aggregates(), rewritten.sets()),
                    rewritten.aggregates().stream().map(Assignment::variable).toList()));
        }
    }
}

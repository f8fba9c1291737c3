package dev.penstock.internal.exec.duckdb;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.BlockScan;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.Limit;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.testing.RandomValues;
import dev.penstock.spi.FailureKind;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Kernels that DuckDB calls, through its own vectors. */
class KernelFunctionsTest {
    private static final ColumnKernel IDENTITY = input -> input.column(0);

    private static PlanExecutor executor;

    @BeforeAll
    static void open(@TempDir Path directory) {
        executor = new PlanExecutor(directory, directory.resolve("spill"), 256 << 20);
    }

    @AfterAll
    static void close() {
        executor.close();
    }

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("values.seeds", 6));
    }

    /** The filter makes DuckDB hand over a selection of its vectors. DuckDB also compares each result with its argument. */
    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void anyValueReachesAKernelAndComesBack(long seed) {
        RandomValues random = new RandomValues(seed);
        for (int i = 0; i < 12; i++) {
            Type type = random.type(3);
            Column values = Column.of(type);
            int rowCount = i == 0 ? 5000 : 300;
            IntStream.range(0, rowCount).forEach(row -> values.append(random.value(type)));
            Set<Object> received = ConcurrentHashMap.newKeySet();
            Variable value = Variable.fresh(type);
            Variable number = Variable.fresh(INT64);
            Term copy = Terms.kernel(type, IDENTITY, value);
            Term noted = Terms.java(UINT8, arguments -> received.add(arguments[0]) ? 1L : 0L, value);
            Relation rows = new Filter(
                    unseenByJava(new BlockScan(
                            new Block(List.of(values, LongColumn.of(rowCount, row -> row)), rowCount),
                            List.of(value, number))),
                    Terms.condition("{0} % 3 <> 1", number));

            Block result = executor.collect(
                    Plan.of(rows, List.of(number, copy, BasicTerms.isNotDistinct(copy, value), noted)));

            assertThat(result.rowCount()).isEqualTo(rowCount - (rowCount + 1) / 3);
            for (int row = 0; row < result.rowCount(); row++) {
                Object expected = values.get((int) ((LongColumn) result.column(0)).getLong(row));
                assertThat(result.column(1).get(row)).as("%s", type).isEqualTo(expected);
                assertThat(result.column(2).get(row)).as("%s", type).isEqualTo(1L);
                assertThat(expected == null || received.contains(expected))
                        .as("%s", type)
                        .isTrue();
            }
        }
    }

    static Stream<Throwable> faults() {
        return Stream.of(
                new OutOfMemoryError("Java heap space"),
                new NoClassDefFoundError("x"),
                new AssertionError("x"),
                new IllegalStateException("x"));
    }

    /** A consumer would otherwise make a dead letter of a sound message. */
    @ParameterizedTest
    @MethodSource("faults")
    void aFaultInAKernelIsNotBlamedOnTheData(Throwable fault) {
        Variable value = Variable.fresh(INT64);
        ColumnKernel failing = input -> {
            Throwables.throwIfUnchecked(fault);
            return input.column(0);
        };
        Relation rows =
                unseenByJava(new BlockScan(new Block(List.of(LongColumn.of(3, row -> row)), 3), List.of(value)));

        assertThatThrownBy(() -> executor.collect(Plan.of(rows, List.of(Terms.kernel(INT64, failing, value)))))
                .isInstanceOfSatisfying(
                        PenstockException.class,
                        error -> assertThat(error.kind()).isEqualTo(FailureKind.INTERNAL));
    }

    /** With 300 values, some batches have few enough of them and some do not. */
    @ParameterizedTest
    @ValueSource(ints = {1, 7, 300, 9000})
    void aKernelOfOneStringRunsOnceForEachRepeatedValue(int valueCount) {
        int rowCount = 9000;
        Random random = new Random(valueCount);
        BytesColumn strings =
                BytesColumn.of(rowCount, (row, value) -> value.writeAscii("v" + random.nextInt(valueCount)));
        Variable value = Variable.fresh(SimpleType.STRING);
        AtomicInteger computed = new AtomicInteger();
        Term doubled = Terms.java(
                SimpleType.STRING,
                arguments -> {
                    computed.incrementAndGet();
                    return Bytes.of(arguments[0].toString().repeat(4));
                },
                value);

        Block result = executor.collect(Plan.of(
                unseenByJava(new BlockScan(new Block(List.of(strings), rowCount), List.of(value))), List.of(doubled)));

        for (int row = 0; row < rowCount; row++) {
            assertThat(result.column(0).get(row))
                    .hasToString(strings.get(row).toString().repeat(4));
        }
        assertThat(computed.get()).isLessThanOrEqualTo(valueCount < 10 ? rowCount / 10 : rowCount);
    }

    /** A thread that the driver attaches for each call is a new object each time. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void duckDbsThreadsStayAttached() {
        Variable number = Variable.fresh(UINT64);
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        ColumnKernel noting = input -> {
            threads.add(Thread.currentThread());
            return input.column(0);
        };
        Relation sorted = new Relation.Sort(
                new Relation.Numbers(number, 0, 200_000),
                List.of(Relation.SortKey.ascending(Terms.kernel(UINT64, noting, number))));

        for (int run = 0; run < 5; run++) {
            executor.collect(Plan.of(new Limit(sorted, 0, OptionalLong.of(1)), List.of(number)));
        }

        assertThat(threads).hasSizeBetween(1, Runtime.getRuntime().availableProcessors());
    }

    @Test
    void longListsWithNullsComeBackWhole() {
        Type type = new ArrayType(SimpleType.STRING.nullable());
        Variable number = Variable.fresh(UINT64);
        Kernel lists = arguments -> LongStream.range(0, 1000 * (Long) arguments[0])
                .mapToObj(i -> i % 7 == 0 ? null : Bytes.of("element number " + i))
                .toList();

        Block result = executor.collect(Plan.of(
                new Relation.Numbers(number, 0, 12),
                List.of(Terms.kernel(type, IDENTITY, Terms.java(type, lists, number)))));

        for (int row = 0; row < 12; row++) {
            assertThat(result.column(0).get(row)).isEqualTo(lists.compute(new Object[] {(long) row}));
        }
    }

    @Test
    void aResultThatItsTypeCannotHoldIsRefused() {
        Variable number = Variable.fresh(UINT64);
        Plan plan = Plan.of(new Relation.Numbers(number, 0, 300), List.of(Terms.kernel(UINT8, IDENTITY, number)));

        assertThatThrownBy(() -> executor.collect(plan))
                .isInstanceOf(DataException.class)
                .hasMessageContaining("out of the range");
    }

    /** Kernels directly over a block would be computed before DuckDB runs. */
    private static Relation unseenByJava(BlockScan scan) {
        return new Limit(scan, 0, OptionalLong.of(scan.block().rowCount()));
    }
}

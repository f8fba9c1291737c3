package dev.penstock.internal.sql.analyze;

import static dev.penstock.spi.ErrorCode.TOO_BIG_AST;
import static dev.penstock.spi.ErrorCode.TOO_DEEP_RECURSION;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.PenstockException;
import dev.penstock.internal.testing.TestEngine;
import dev.penstock.spi.ErrorCode;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A statement of any shape runs, or is refused by one of the stated limits. */
@Tag("slow")
class LimitsTest {
    private static final long STACK_BYTES = 16 << 20;
    private static final Set<ErrorCode> REFUSALS = Set.of(TOO_DEEP_RECURSION, TOO_BIG_AST);
    private static TestEngine engine;

    @BeforeAll
    static void open(@TempDir Path directory) {
        engine = new TestEngine(directory);
    }

    @AfterAll
    static void close() {
        engine.close();
    }

    /** The opening and the closing are repeated around the core. {@code #} is the number of the repetition. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT %s FROM numbers(1, 1)       | abs(                   | number                    | )                    | 250 | 1
            SELECT %s FROM numbers(1, 1)       | (                      | number                    | )                    | 250 | 1
            SELECT %s FROM numbers(1, 1)       | "NOT "                 | number                    | ""                   | 250 | 1
            SELECT %s FROM numbers(1, 1)       | if(number = 0, 0,      | number                    | )                    | 250 | 1
            SELECT %s FROM numbers(1, 1)       | ""                     | number                    | + 1                  | 100 | 101
            SELECT %s FROM numbers(1, 1)       | ""                     | number                    | ::String::UInt8      | 50  | 1
            SELECT %s FROM numbers(1, 1)       | arraySum(x -> x +      | number                    | , [1])               | 8   | 9
            SELECT %s FROM numbers(1, 1)       | has([number], 1 +      | number - 2                | - 1)                 | 30  | 0
            SELECT length(%s)                  | [                      | 1                         | ]                    | 30  | 1
            SELECT length(CAST([] AS %s))      | Array(                 | UInt8                     | )                    | 28  | 0
            SELECT %s                          | "(SELECT "             | 1                         | )                    | 60  | 1
            %s                                 | SELECT n + 1 AS n FROM ( | SELECT 0 AS n           | )                    | 120 | 120
            %s                                 | SELECT 1 WHERE 1 IN (  | SELECT 1                  | )                    | 40  | 1
            %s                                 | ""                     | SELECT 1                  | " EXCEPT SELECT 2"   | 100 | 1
            SELECT count() FROM %s             | ""                     | (SELECT 1 UNION ALL SELECT 2) AS t | " LEFT JOIN numbers(1) AS t# ON 1" | 40 | 2
            WITH x -> x + x AS f SELECT %s FROM numbers(1, 1) | f(      | number                    | )                    | 40  | 1099511627776
            """)
    void nestingRunsWithinTheLimitsAndIsRefusedBeyond(
            String frame, String opening, String core, String closing, int depth, String expected) throws Exception {
        IntFunction<String> statement =
                levels -> frame.replace("%s", opening.repeat(levels) + core + numbered(closing, levels));

        assertThat(run(statement.apply(depth))).isEqualTo(expected);
        assertRefused(statement.apply(10_000));
    }

    @Test
    void longFlatListsRun() throws Exception {
        assertThat(run("SELECT count() FROM numbers(5) WHERE number = 0" + numbered(" OR number = 1#", 2000)))
                .isEqualTo("1");
        assertThat(run("SELECT count() FROM numbers(5) WHERE number IN (0" + numbered(", 1#", 50_000) + ")"))
                .isEqualTo("1");
        assertThat(run("SELECT count() FROM (SELECT 0" + numbered(" UNION ALL SELECT #", 300) + ")"))
                .isEqualTo("301");
    }

    @Test
    void shortTextsThatExpandWithoutBoundAreRefused() {
        String aliases = IntStream.range(0, 40)
                .mapToObj(i -> ", a%d + a%1$d AS a%d".formatted(i, i + 1))
                .collect(joining());
        String queries = IntStream.range(0, 40)
                .mapToObj(i -> ", q%d AS (SELECT * FROM q%d UNION ALL SELECT * FROM q%2$d)".formatted(i + 1, i))
                .collect(joining());

        assertRefused("WITH dummy AS a0" + aliases + " SELECT a40");
        assertRefused("WITH q0 AS (SELECT 1)" + queries + " SELECT * FROM q40");
        assertRefused("SELECT *" + " APPLY (x -> x + x)".repeat(40));
        assertRefused("SELECT dummy" + " IN (SELECT -1)".repeat(8));
        assertRefused("WITH x -> f(x) AS f SELECT f(1)");
        assertRefused("SELECT " + "arraySum(x -> x + ".repeat(9) + "1" + ", [1])".repeat(9));
        assertRefused("SELECT " + "tuple(".repeat(31) + "1" + ")".repeat(31));
        assertRefused("SELECT 1 FROM numbers(1) AS t" + numbered(", numbers(1) AS t#", 101));
    }

    private static String numbered(String text, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> text.replace("#", Integer.toString(i)))
                .collect(joining());
    }

    private static void assertRefused(String statement) {
        assertThatThrownBy(() -> run(statement))
                .cause()
                .isInstanceOfSatisfying(
                        PenstockException.class,
                        error -> assertThat(error.errorCode()).isIn(REFUSALS));
    }

    /** On a stack as large as those of the server's threads. */
    private static String run(String statement) throws ExecutionException, InterruptedException {
        FutureTask<String> task = new FutureTask<>(() -> engine.run(statement));
        new Thread(null, task, "statement", STACK_BYTES).start();
        return task.get();
    }
}

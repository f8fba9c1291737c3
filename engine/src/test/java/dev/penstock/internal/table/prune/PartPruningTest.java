package dev.penstock.internal.table.prune;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartPruningTest {
    private static TestEngine engine;

    /** Key 1 is replaced across partitions, and the last part has a string too long for the bounds in the store. */
    @BeforeAll
    static void fill(@TempDir Path directory) {
        engine = new TestEngine(directory);
        engine.run(
                "CREATE TABLE t (day Date, k UInt64, s String, v UInt8) ENGINE = ReplacingMergeTree PARTITION BY toYYYYMM(day) ORDER BY (k, s)",
                "INSERT INTO t VALUES ('2024-01-05', 1, 'a', 1), ('2024-01-20', 3, 'c', 1)",
                "INSERT INTO t VALUES ('2024-02-01', 1, 'a', 2)",
                "INSERT INTO t VALUES ('2024-03-09', 7, '\\xFF', 3), ('2024-03-10', 18446744073709551615, 'é', 3)",
                "INSERT INTO t VALUES ('2024-04-01', 9, repeat('m', 100), 4)");
        engine.restart();
    }

    @AfterAll
    static void close() {
        engine.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            t                                    | k = 2                                    | 1
            t                                    | 3 < k AND v > 0                          | 2
            t                                    | k > 9223372036854775807                  | 1
            t                                    | k < -1                                   | 0
            t                                    | k != 1                                   | 3
            t                                    | k <= 1                                   | 2
            t                                    | k >= 18446744073709551615                | 1
            t                                    | s <= 'a'                                 | 2
            t                                    | k IN (3, 8)                              | 2
            t                                    | k = 2 OR v = 4                           | 2
            t                                    | k = (SELECT 2)                           | 1
            t                                    | s > 'd'                                  | 2
            t                                    | s = '\\xFF'                              | 1
            t                                    | day BETWEEN '2024-01-21' AND '2024-03-09' | 2
            t                                    | day >= toDateTime('2024-03-10 00:00:01') | 1
            t                                    | toYYYYMM(day) = 202402                   | 1
            t                                    | toYYYYMM(day) IN [202401, 202404]        | 2
            t                                    | NOT (k < 7 OR v = 4)                     | 1
            t                                    | s LIKE 'b%' OR startsWith(s, 'é')        | 2
            t                                    | toStartOfMonth(day) = '2024-02-01'       | 1
            t                                    | (k, s) IN ((2, 'b'), (5, 'x'))           | 1
            t                                    | _partition_id = '202403'                 | 1
            (SELECT day, k, s, v FROM t)         | intDiv(k, 2) = 1                         | 1
            t FINAL                              | v = 1                                    | 4
            t FINAL                              | k = 1                                    | 2
            t FINAL                              | toYYYYMM(day) = 202401                   | 4
            t LEFT JOIN numbers(2) n ON number = k | k = 2                                  | 1
            numbers(3) n LEFT JOIN t ON number = k | k = 0                                  | 4
            numbers(3) n RIGHT JOIN t ON number = k | k = 2                                 | 1
            t ANY LEFT JOIN numbers(5) n ON number = k AND number > v | k = 3               | 1
            numbers(9) n SEMI LEFT JOIN t ON number = v AND k > number | k = 3              | 4
            t JOIN (SELECT toDate32('2024-02-01') AS day) d USING day | day = '2024-02-01'  | 4
            t JOIN (SELECT toDateTime('2024-02-01 00:00:00') AS day) d USING day | day > 1706745500 | 4
            t ARRAY JOIN [1, 2] AS e             | k = 2 AND e = 1                          | 1
            """)
    void partsAreDroppedOnlyWhereNoRowCanMatch(String from, String condition, int kept) {
        String query = "SELECT day, k, hex(s), v FROM " + from + " WHERE %s ORDER BY ALL";

        assertThat(engine.run("EXPLAIN indexes = 1 " + query.formatted(condition)))
                .contains("Parts: " + kept + "/4");
        assertThat(engine.run(query.formatted(condition)))
                .isEqualTo(engine.run(query.formatted("ifNull(" + condition + ", 0) + 0")));
    }
}

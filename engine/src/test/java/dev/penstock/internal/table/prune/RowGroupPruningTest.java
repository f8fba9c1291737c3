package dev.penstock.internal.table.prune;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowGroupPruningTest {
    private static TestEngine engine;

    /** Two parts of three row groups each. The second replaces the rows of the first from key 122,880 on. */
    @BeforeAll
    static void fill(@TempDir Path directory) {
        engine = new TestEngine(directory);
        engine.run(
                "CREATE TABLE t (k UInt32, at DateTime, v UInt8) ENGINE = ReplacingMergeTree ORDER BY k",
                "SYSTEM STOP MERGES t",
                "INSERT INTO t SELECT number, 1704067200 + number, 1 FROM numbers(250000)",
                "INSERT INTO t SELECT number, 1704067200 + number, 2 FROM numbers(122880, 250000)",
                "CREATE VIEW recent AS SELECT k AS key, toDate(at) AS day, v FROM t");
    }

    @AfterAll
    static void close() {
        engine.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT sum(v) FROM t WHERE k = 5                                           | 1      | 122880
            SELECT sum(v) FROM t WHERE k = 5 OR k = 249999                             | 4      | 250000
            SELECT sum(v) FROM t FINAL WHERE k IN (5, 130000, 249999)                  | 5      | 495760
            SELECT max(_part) FROM t WHERE k IN (5, 372879)                            | all_2_2_0 | 127120
            SELECT count() FROM recent WHERE day = '2024-01-01'                        | 86400  | 122880
            WITH c AS (SELECT key FROM recent GROUP BY key) SELECT count() FROM c WHERE key > 370000 | 2879 | 4240
            """)
    void onlyTheRowGroupsThatMayMatchAreRead(String select, String answer, long rows) {
        String query = select + " SETTINGS use_query_condition_cache = 0";

        assertThat(engine.run(query).replaceAll("_\\d$", "_0")).isEqualTo(answer);
        assertThat(engine.run("EXPLAIN " + query)).contains("Rows: " + rows + "\n");
        assertThat(statistic("rows_read", query)).isEqualTo(rows);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT k, v FROM t WHERE k < 1000 ORDER BY k DESC LIMIT 1                         | 999,1
            SELECT k, v FROM t WHERE k < 100000 LIMIT 1 OFFSET 20000                          | 20000,1
            SELECT k, v FROM t WHERE k < 1000 AND _part LIKE 'all_1%' ORDER BY -k LIMIT 1     | 999,1
            SELECT k, v FROM t WHERE _part LIKE 'all_2%' ORDER BY -k LIMIT 1                  | 372879,2
            """)
    void aLimitAppliesToThePrunedRows(String query, String answer) {
        assertThat(engine.run(query + " FORMAT CSV")).isEqualTo(answer);
    }

    @Test
    void theBytesReadAreThoseOfTheColumnsAndRowGroupsThatAreNeeded() {
        long keys = statistic("bytes_read", "SELECT max(k) FROM t");
        long times = statistic("bytes_read", "SELECT max(at) FROM t");

        assertThat(statistic("bytes_read", "SELECT max(k), max(at) FROM t")).isEqualTo(keys + times);
        assertThat(statistic("bytes_read", "SELECT max(k) FROM (SELECT * FROM t)"))
                .isEqualTo(keys);
        assertThat(statistic("bytes_read", "SELECT k FROM t WHERE k = 5")).isBetween(1L, keys / 2);
    }

    private static long statistic(String name, String query) {
        return Long.parseLong(engine.run(query + " FORMAT JSON").replaceAll("(?s).*\"" + name + "\": (\\d+).*", "$1"));
    }
}

package dev.penstock.internal.table.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Merges that are large enough to be streamed give what FINAL does. */
@Tag("slow")
@Tag("soak")
class LargeMergeTest {
    private static final String DIGEST =
            "SELECT count(), sum(cityHash64(k, v, s, ifNull(note, '-'), arrayStringConcat(tags))) FROM t";

    @ParameterizedTest(name = "{0} in {1} parts")
    @CsvSource(delimiter = ';', textBlock = """
            ReplacingMergeTree(v) ORDER BY k; 40
            CollapsingMergeTree(s) ORDER BY (length(k), k); 3
            SummingMergeTree(v) ORDER BY k; 3
            ReplacingMergeTree ORDER BY tuple(); 3
            """)
    void theRuleSeesEachKeyWhole(String engineClause, int parts, @TempDir Path directory) {
        try (TestEngine engine = new TestEngine(directory)) {
            fill(engine, engineClause, parts);
            String expected = engine.run(DIGEST + " FINAL");

            engine.run("SYSTEM START MERGES t", "OPTIMIZE TABLE t FINAL");

            assertThat(engine.run(DIGEST + " WHERE s = 1 OR " + !engineClause.startsWith("Collapsing")))
                    .isEqualTo(expected);
        }
    }

    @Test
    void rowsWithoutAKeyStayInTheOrderOfTheirInserts(@TempDir Path directory) {
        try (TestEngine engine = new TestEngine(directory)) {
            engine.run(
                    "CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY tuple()",
                    "INSERT INTO t SELECT number FROM numbers(3000000)",
                    "OPTIMIZE TABLE t FINAL");

            assertThat(engine.run("SELECT n FROM t LIMIT 1 OFFSET 2000000")).isEqualTo("2000000");
        }
    }

    @Test
    void expiredRowsGoAndTheRestAreSorted(@TempDir Path directory) {
        try (TestEngine engine = new TestEngine(directory)) {
            fill(engine, "MergeTree ORDER BY (k, v) TTL toDateTime(s * 1000000000 + 3000000000)", 4);
            engine.run("ALTER TABLE t ADD COLUMN later UInt8 DEFAULT 7");
            String expected = engine.run("SELECT k, v, later FROM t WHERE v % 5 > 0 ORDER BY k, v");

            engine.run(
                    "ALTER TABLE t MODIFY TTL toDateTime(if(v % 5 = 0, 1, 4000000000)) SETTINGS materialize_ttl_after_modify = 0",
                    "SYSTEM START MERGES t", "OPTIMIZE TABLE t FINAL");

            assertThat(engine.run("SELECT k, v, later FROM t").equals(expected)).isTrue();
        }
    }

    private static void fill(TestEngine engine, String engineClause, int parts) {
        engine.run(
                "CREATE TABLE t (k String, v UInt64, s Int8, note Nullable(String), tags Array(String)) ENGINE = "
                        + engineClause,
                "SYSTEM STOP MERGES t",
                "SET optimize_on_insert = 0");
        int rows = 280_000 / parts;
        for (int part = 0; part < parts; part++) {
            engine.run("""
                    INSERT INTO t SELECT toString(number * 7919 %% 90001), number %% 97, if(number %% 3 = 0, -1, 1),
                      if(number %% 4 = 0, NULL, repeat(toString(number), 8)), arrayMap(x -> toString(x), range(number %% 3))
                    FROM numbers(%s, %s)""".formatted(part * rows, rows));
        }
    }
}

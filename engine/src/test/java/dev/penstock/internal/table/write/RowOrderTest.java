package dev.penstock.internal.table.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values stay on their rows, and rows in their order, in a block that DuckDB shares out among threads. */
class RowOrderTest {
    /** One full batch and a short one, which a second thread finishes first. */
    private static final String ROWS = "SELECT number AS id, toUInt8(number % 13) AS k FROM numbers(125000)";

    private static final String LIST = "(1, 2, 3, 5, 8, 11)";

    private static TestEngine engine;

    @BeforeAll
    static void open(@TempDir Path directory) {
        engine = new TestEngine(directory);
    }

    @AfterAll
    static void close() {
        engine.close();
    }

    @Test
    void defaultsAndKeysBelongToTheirRows() {
        engine.run(
                "CREATE TABLE feed (id UInt64, k UInt8) ENGINE = Null",
                """
                CREATE TABLE keyed (id UInt64, k UInt8, listed UInt8 DEFAULT k IN %1$s, next UInt64 MATERIALIZED id + 1) \
                ENGINE = ReplacingMergeTree PARTITION BY k IN %1$s ORDER BY (k NOT IN %1$s, intDiv(id, 26), k)""".formatted(LIST),
                "CREATE MATERIALIZED VIEW fill TO keyed AS SELECT id, k FROM feed",
                "INSERT INTO feed " + ROWS);

        assertThat(engine.run("""
                        SELECT countIf(next != id + 1), countIf(listed != has([1, 2, 3, 5, 8, 11], k)), \
                        countIf(_partition_id != toString(listed)), countIf(id % 26 < 13 AND id < 124982) FROM keyed""")).isEqualTo("0\t0\t0\t0");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT k, id FROM source WHERE k IN " + LIST,
                "SELECT k, id + (k IN (SELECT 100)) AS id FROM source",
                "SELECT DISTINCT k, id FROM source",
                "SELECT k, id FROM source UNION DISTINCT SELECT k, id FROM source WHERE k = 1",
                "SELECT k, id FROM source RIGHT JOIN (SELECT toUInt8(number) AS k FROM numbers(13)) AS keys USING k",
                "SELECT k, id FROM source FULL JOIN (SELECT toUInt8(number) AS k FROM numbers(13)) AS keys USING k",
                "SELECT k, anyLast(id) AS id FROM source GROUP BY k",
                "SELECT k, groupArray(id)[-1] AS id FROM source GROUP BY k"
            })
    void theLastRowOfABlockWins(String query) {
        engine.run(
                "DROP TABLE IF EXISTS view",
                "CREATE OR REPLACE TABLE source (id UInt64, k UInt8) ENGINE = Null",
                "CREATE MATERIALIZED VIEW view ENGINE = ReplacingMergeTree ORDER BY k AS " + query,
                "INSERT INTO source " + ROWS);

        assertThat(engine.run("SELECT id FROM view FINAL WHERE k IN (1, 2, 3) ORDER BY k"))
                .isEqualTo("124996\n124997\n124998");
    }

    @Test
    void aSortedInsertKeepsItsOrderThroughADefault() {
        engine.run(
                "CREATE TABLE latest (id UInt64, k UInt8, listed UInt8 DEFAULT k IN %s) ENGINE = ReplacingMergeTree ORDER BY k"
                        .formatted(LIST),
                "INSERT INTO latest (id, k) " + ROWS + " ORDER BY id DESC");

        assertThat(engine.run("SELECT countIf(id = k) FROM latest FINAL")).isEqualTo("13");
    }

    @Test
    void mutationsAndExpiryChangeTheRowsThatTheyName() {
        engine.run(
                "CREATE TABLE changed (id UInt64, k UInt8, copy UInt64 DEFAULT id) ENGINE = MergeTree ORDER BY id",
                "INSERT INTO changed (id, k) " + ROWS,
                "ALTER TABLE changed UPDATE copy = copy + 1 WHERE k IN " + LIST,
                "ALTER TABLE changed MODIFY TTL toDateTime(id + 1) WHERE k IN (0, 2, 4, 6, 8, 10)");

        assertThat(engine.run("SELECT countIf(copy != id + has([1, 3, 5, 11], k)), groupUniqArray(k) FROM changed"))
                .isEqualTo("0\t[1,3,5,7,9,11,12]");
    }
}

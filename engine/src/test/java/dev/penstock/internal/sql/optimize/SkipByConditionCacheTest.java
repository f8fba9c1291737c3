package dev.penstock.internal.sql.optimize;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SkipByConditionCacheTest {
    private static final String STEP = "Query condition cache";

    private TestEngine node;

    @BeforeAll
    void load(@TempDir Path directory) {
        node = new TestEngine(directory);
        node.run(
                "CREATE TABLE t (id UInt32, hash UInt32, tags Array(UInt32)) ENGINE = MergeTree PARTITION BY intDiv(id, 100000) ORDER BY id",
                "INSERT INTO t SELECT number, intHash32(number) % 50000, [intHash32(number + 1) % 50000] FROM numbers(250000)",
                "CREATE VIEW shifted AS SELECT id, hash + 1 AS hash FROM t",
                "CREATE TABLE wanted (key UInt64) ENGINE = MergeTree ORDER BY key",
                "CREATE DICTIONARY keys (key UInt64) PRIMARY KEY key SOURCE(CLICKHOUSE(TABLE 'wanted')) LAYOUT(HASHED()) LIFETIME(0)");
    }

    @AfterAll
    void stop() {
        node.close();
    }

    /** The filters differ in little, so that a fingerprint which missed the difference would give another filter's rows. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "t WHERE hash = 7",
                "t WHERE hash = 8",
                "shifted WHERE hash = 7",
                "t WHERE hash = 7 AND id > 130000",
                "t WHERE toString(hash) = '9'",
                "t WHERE hex(hash) = '11'",
                "t WHERE toString(hash) = '11'",
                "t WHERE arrayExists(x -> x = 7, tags)",
                "t WHERE arrayExists(x -> hash = 7, tags)",
                "t WHERE arrayExists((x, y) -> x = 7, tags, [hash])",
                "t WHERE arrayExists((x, y) -> y = 7, tags, [hash])"
            })
    void aRepeatedFilterSkipsRowsAndGivesTheSameAnswer(String from) {
        String query = "SELECT count(), sum(id) FROM " + from;
        String expected = node.run(query + " SETTINGS use_query_condition_cache = 0");

        assertThat(node.run("EXPLAIN " + query)).doesNotContain(STEP);
        assertThat(List.of(node.run(query), node.run(query))).containsOnly(expected);
        assertThat(node.run("EXPLAIN " + query)).contains(STEP);
    }

    @Test
    void newRowsAreRead() {
        String query = "SELECT count() FROM t WHERE hash % 100000 = 60000";
        assertThat(List.of(node.run(query), node.run(query))).containsOnly("0");

        node.run("INSERT INTO t VALUES (5, 60000, [1])");

        assertThat(node.run(query)).isEqualTo("1");
    }

    @Test
    void aFilterThatReadsADictionaryIsNotCached() {
        String query = "SELECT count() FROM t WHERE dictHas('keys', id)";
        assertThat(List.of(node.run(query), node.run(query))).containsOnly("0");

        node.run("INSERT INTO wanted VALUES (200000)", "SYSTEM RELOAD DICTIONARY keys");

        assertThat(node.run(query)).isEqualTo("1");
    }

    @Test
    void aFilterThatReadsTheSettingsOfASubqueryIsNotCached() {
        String query =
                "SELECT count() FROM (SELECT * FROM t WHERE toJSONString(toUInt64(id)) = '\"9\"' SETTINGS output_format_json_quote_64bit_integers = %d)";
        assertThat(List.of(node.run(query.formatted(0)), node.run(query.formatted(0))))
                .containsOnly("0");

        assertThat(node.run(query.formatted(1))).isEqualTo("1");
    }

    @Test
    void aScanThatALimitEndsIsNotExamined() {
        String query = "EXPLAIN SELECT id FROM t WHERE hash = 21 LIMIT 1";

        assertThat(node.run(query) + node.run(query)).doesNotContain(STEP);
    }
}

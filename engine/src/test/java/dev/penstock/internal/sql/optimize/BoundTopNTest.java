package dev.penstock.internal.sql.optimize;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A filter with {@code rand} cannot be run twice, which keeps the rule from applying. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class BoundTopNTest {
    private TestEngine node;

    @BeforeAll
    void load(@TempDir Path directory) {
        node = new TestEngine(directory);
        node.run(
                "CREATE TABLE t (id UInt32, ts DateTime, kind UInt8, maybe Nullable(Int32), ratio Float64) ENGINE = MergeTree PARTITION BY intDiv(id, 40000) ORDER BY (kind, ts)",
                "INSERT INTO t SELECT number, 1700000000 + intDiv(number, 7), intDiv(number, 150000), if(number % 5 = 0, NULL, number), if(number < 30, nan, number / 3) FROM numbers(280000)",
                "CREATE VIEW recent AS SELECT id, ts AS time FROM t WHERE id % 3 = 0");
    }

    @AfterAll
    void stop() {
        node.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            t; 1; ts DESC, id LIMIT 10; true
            t; 1; ts, id DESC LIMIT 5 OFFSET 100; true
            t; 1; toStartOfHour(ts) DESC, id LIMIT 3; true
            t; 1; kind DESC, ts DESC, id LIMIT 10; true
            t; id % 1000 = 1; ts DESC LIMIT 20; true
            t; 1; maybe DESC LIMIT 10; true
            t; 1; ratio DESC LIMIT 10; true
            t; 1; ratio, id LIMIT 10; false
            recent; 1; time DESC, id LIMIT 10; true
            t; 1; maybe DESC NULLS FIRST, id LIMIT 10; false
            t; 1; ratio DESC NULLS FIRST, id LIMIT 10; false
            t; id % 100000 = 1; ts DESC LIMIT 2; false
            """)
    void theFirstRowsAreThoseOfAFullSort(String table, String filter, String order, boolean mustSkip) {
        String query = "SELECT * FROM " + table + " WHERE %s ORDER BY " + order;

        assertThat(node.run(query.formatted(filter)))
                .isNotEmpty()
                .isEqualTo(node.run(query.formatted(filter + " AND randCanonical() < 2")));
        if (mustSkip) {
            assertThat(node.run("EXPLAIN " + query.formatted(filter))).containsPattern("Rows: \\d{5}\n");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            kind, ts DESC, id LIMIT 2 BY kind; true
            ts, id LIMIT 1 BY id % 7; true
            ts DESC, id LIMIT 3, 2 BY maybe % 3, kind; true
            maybe DESC, id LIMIT 2 BY id % 5; true
            ratio DESC, id LIMIT 4 BY intDiv(id, 32) = 0; true
            ratio, id LIMIT 4 BY intDiv(id, 32) = 0; true
            toString(id) DESC LIMIT 2 BY kind; true
            ratio DESC NULLS FIRST, id LIMIT 2 BY kind; false
            ts, id LIMIT 1 BY intDiv(id, 2) LIMIT 10; false
            """)
    void theFirstRowsOfEachGroupAreThoseOfAFullSort(String order, boolean isBounded) {
        String query = "SELECT * FROM t WHERE %s ORDER BY " + order.replace("%", "%%");

        assertThat(node.run(query.formatted("1")))
                .isNotEmpty()
                .isEqualTo(node.run(query.formatted("randCanonical() < 2")));
        assertThat(node.run("EXPLAIN " + query.formatted("1")).contains("Join (anti)"))
                .isEqualTo(isBounded);
    }
}

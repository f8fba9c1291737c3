package dev.penstock.internal.exec.compute;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A view over a block of several batches must give what a query of the same rows gives. */
class ViewsInJavaTest {
    private static final String ROWS = """
            SELECT number AS n, if(n % 5 = 0, NULL, n % 7) AS maybe, if(n % 100 = 99, 'junk', toString(n % 300)) AS digits,
                concat('https://www.h', toString(n % 3), '.org/p/', toString(n), '?a=', toString(n % 9)) AS url,
                ['Firefox/1', 'x Chrome/2', '\\xff'][1 + n % 3] AS agent, toDateTime64(1772323200 + n * 977.123, 3) AS ts
            FROM numbers(3000)""";

    private static TestEngine engine;

    @BeforeAll
    static void start(@TempDir Path directory) {
        engine = new TestEngine(directory);
        engine.run(
                "CREATE TABLE stored ENGINE = MergeTree ORDER BY n AS " + ROWS,
                "CREATE TABLE t AS stored ENGINE = Null",
                """
                CREATE DICTIONARY d (n UInt64, agent String, maybe Nullable(UInt8), url String) PRIMARY KEY n, agent
                SOURCE(CLICKHOUSE(TABLE 'stored' WHERE 'n % 2 = 0')) LAYOUT(COMPLEX_KEY_HASHED()) LIFETIME(0)""");
    }

    @AfterAll
    static void stop() {
        engine.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT cityHash64(n, agent) AS h, intHash32(h) AS a, hex(MD5(hex(h))) AS b, cityHash64(maybe) AS c, toUInt64(a) AS wide FROM t",
                "SELECT hex(sipHash128(path(url), n + 1, intHash64(maybe))) AS a, firstSignificantSubdomain(cutWWW(url)) AS b, arrayMap(x -> hex(intHash32(x + n)), [1, 2]) AS c FROM t",
                "SELECT domain(url) AS a, path(url) AS b, extractURLParameter(url, 'a') AS c, 'x' AS d, [1, NULL] AS e FROM t",
                "SELECT extract(agent, '(Firefox|Chrome)/') AS few, extract(url, '/p/(\\\\d+)') AS many, match(agent, '^.$') AS m FROM t",
                "SELECT dictGet('d', 'url', (n, agent)) AS a, dictGetOrNull('d', 'url', (n, agent)) AS b, dictGetOrDefault('d', 'maybe', (n, agent), 9) AS c, dictGet('d', 'url', (maybe, agent)) AS e FROM t",
                "SELECT toDate(ts, 'Europe/Berlin') AS a, toYYYYMM(a) AS b, cityHash64(toDateTime64(ts, 6)) AS c, cityHash64(toDateTime(ts)) AS e FROM t",
                "SELECT if(digits = 'junk', 0, toUInt16(digits)) AS a, path(url) AS b FROM t",
                "SELECT toUInt16(digits) AS a, url FROM t WHERE digits != 'junk' AND toUInt16(digits) > 7",
                "SELECT url, cityHash64(p) AS h FROM (SELECT url, n, path(url) AS p FROM t WHERE maybe > 2) WHERE match(url, 'a=[1-3]') AND n IN (SELECT number * 2 FROM numbers(900))",
                "SELECT url FROM t WHERE dictHas('d', (n, agent))",
                "SELECT n FROM t WHERE maybe",
                "SELECT domain(url) AS d, sum(intHash32(n)) AS s, hex(d) AS h FROM t WHERE maybe != 1 GROUP BY d"
            })
    void aViewAgreesWithAQuery(String query) {
        engine.run(
                "DROP VIEW IF EXISTS v",
                "CREATE MATERIALIZED VIEW v ENGINE = MergeTree ORDER BY tuple() AS " + query,
                "INSERT INTO t SELECT * FROM stored");

        assertThat(engine.run("SELECT * FROM v").lines().sorted().toList())
                .isNotEmpty()
                .isEqualTo(engine.run(query.replace("FROM t", "FROM stored"))
                        .lines()
                        .sorted()
                        .toList());
    }

    @Test
    void aBadRowThatPassesTheFilterFailsTheView() {
        engine.run(
                "DROP VIEW IF EXISTS v",
                "CREATE MATERIALIZED VIEW v ENGINE = MergeTree ORDER BY a AS SELECT toUInt16(digits) AS a FROM t WHERE n > 2900");

        assertThatThrownBy(() -> engine.run("INSERT INTO t SELECT * FROM stored"))
                .hasMessageContaining("junk");
    }
}

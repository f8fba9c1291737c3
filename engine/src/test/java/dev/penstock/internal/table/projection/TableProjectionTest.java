package dev.penstock.internal.table.projection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableProjectionTest {
    private static final String ROWS = """
            SELECT number, toDateTime('2024-01-01 00:00:00') + number, hex(cityHash64(number)), toString(number %% 7),
                if(number %% 7 = 3 OR number %% 5 = 0, NULL, toInt32(number %% 1000) - 500), toDecimal64(number %% 977, 2) / 8,
                map('k', toString(number))
            FROM numbers(%d, %d)""";

    private static TestEngine engine;

    /** One part has the projections, and the other is too small for them. */
    @BeforeAll
    static void fill(@TempDir Path directory) {
        engine = new TestEngine(directory);
        engine.run(
                """
                CREATE TABLE t (id UInt64, at DateTime, trace String, site LowCardinality(String), n Nullable(Int32),
                    price Decimal(18, 2), tags Map(String, String),
                    PROJECTION by_trace (SELECT * ORDER BY trace),
                    PROJECTION hourly (SELECT site, toStartOfHour(at), count(), count(n), sum(n), min(n), max(trace), avg(n),
                        sum(price), avg(price), uniq(trace), uniqExact(n), uniqHLL12(id), uniqCombined(n), countIf(n > 0),
                        minIf(at, n > 498), sumIf(n, id < 9), any(id) GROUP BY site, toStartOfHour(at)),
                    PROJECTION by_n (SELECT n, sum(id * 2) GROUP BY n),
                    PROJECTION whole (SELECT max(price), min(site)))
                ENGINE = MergeTree ORDER BY id""", "INSERT INTO t " + ROWS.formatted(0, 100_000), "INSERT INTO t " + ROWS.formatted(100_000, 3000));
        engine.restart();
    }

    @AfterAll
    static void close() {
        engine.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            by_trace | SELECT * FROM t WHERE trace = hex(cityHash64(toUInt64(77)))
            by_trace | SELECT id, tags['k'] FROM t WHERE trace LIKE 'ABC%' ORDER BY id DESC LIMIT 9
            by_trace | SELECT count() FROM t WHERE id IN (SELECT id FROM t WHERE trace < '02') AND trace < '03'
                     | SELECT count() FROM t WHERE trace > '1'
                     | SELECT _part FROM t WHERE trace LIKE 'ABCD%' ORDER BY id
            hourly   | SELECT site, count(), count(n), sum(n), min(n), max(trace), avg(n) FROM t GROUP BY site ORDER BY site
            hourly   | SELECT toDate(toStartOfHour(at)) AS d, Sum(price), AVG(price), uniq(trace) FROM t GROUP BY d ORDER BY d
            hourly   | SELECT site, uniqExact(n), uniqHLL12(id), uniqCombined(n) FROM t GROUP BY site ORDER BY site
            hourly   | SELECT site, countIf(n > 0), minIf(at, n > 498), sumIf(n, id < 9) FROM t GROUP BY site ORDER BY site
            hourly   | SELECT sum(n) FROM t WHERE site IN ('1', '2') AND toStartOfHour(at) > '2024-01-01 05:00:00'
            hourly   | SELECT count(), sum(n), min(n), avg(price), max(trace) FROM t WHERE length(site) = 9
            hourly   | SELECT s, sum(m) FROM (SELECT site AS s, n AS m FROM t WHERE site != '4') GROUP BY s WITH TOTALS ORDER BY s
            by_n     | SELECT n IS NULL AS k, sum(id * 2) FROM t GROUP BY k ORDER BY k
            whole    | SELECT max(price), min(site) FROM t
                     | SELECT sum(n) FROM t WHERE at > '2024-01-01 05:30:00'
                     | SELECT countIf(n > 1) FROM t
                     | SELECT Count(), sum(NULL) FROM t WHERE site = '1'
                     | SELECT sum(id * 3) FROM t
                     | SELECT site, sum(n) FROM t GROUP BY site WITH ROLLUP ORDER BY site
                     | SELECT sum(n) FROM t WHERE rand() >= 0
            """)
    void aProjectionGivesTheAnswerOfTheTable(@Nullable String projection, String query) {
        assertThat(projectionOf(query)).isEqualTo(projection);
        assertThat(engine.run(query))
                .isNotEmpty()
                .isEqualTo(engine.run(query + " SETTINGS optimize_use_projections = 0"));
    }

    @Test
    void keysOfTheServersZoneDoNotServeAnotherZone() {
        String query =
                "SELECT toStartOfHour(at) AS h, count() FROM t GROUP BY h ORDER BY h SETTINGS session_timezone = 'Asia/Kolkata'";
        assertThat(engine.run(query)).isEqualTo(engine.run(query + ", optimize_use_projections = 0"));
    }

    @Test
    void pathsOfAJsonColumnAreToldApart() {
        engine.run(
                "CREATE TABLE j (id UInt64, k UInt64, doc JSON(a UInt8, b UInt8), PROJECTION r (SELECT * ORDER BY k), PROJECTION g (SELECT doc.a, count() GROUP BY doc.a)) ENGINE = MergeTree ORDER BY id",
                "INSERT INTO j SELECT number, cityHash64(number), format('{{\"a\":{},\"b\":7,\"c\":\"x\"}}', number % 2) FROM numbers(66000)");
        for (String query : List.of(
                "SELECT doc, doc.a, doc.c FROM j WHERE k = cityHash64(toUInt64(5))",
                "SELECT doc.a AS v, count() FROM j GROUP BY v ORDER BY v",
                "SELECT doc.b AS v, count() FROM j GROUP BY v ORDER BY v")) {
            assertThat(engine.run(query))
                    .isNotEmpty()
                    .isEqualTo(engine.run(query + " SETTINGS optimize_use_projections = 0"));
        }
    }

    @Test
    void aDictionaryBehindAnAliasIsReadAnew() {
        engine.run(
                "CREATE TABLE names (k UInt64, name String) ENGINE = MergeTree ORDER BY k",
                "CREATE DICTIONARY labels (k UInt64, name String) PRIMARY KEY k SOURCE(CLICKHOUSE(TABLE 'names')) LAYOUT(HASHED()) LIFETIME(0)",
                "CREATE TABLE a (k UInt64, label String ALIAS dictGet('labels', 'name', k), PROJECTION p (SELECT label, count() GROUP BY label)) ENGINE = MergeTree ORDER BY k",
                "INSERT INTO a SELECT 1 FROM numbers(66000)",
                "INSERT INTO names VALUES (1, 'new')",
                "SYSTEM RELOAD DICTIONARY labels");

        assertThat(engine.run("SELECT label, count() FROM a GROUP BY label")).isEqualToIgnoringNewLines("new\t66000");
    }

    @Test
    void aProjectionFollowsTheRowsOfItsParts() {
        String sum = "SELECT sum(v) FROM m WHERE k = 1";
        engine.run(
                "CREATE TABLE m (id UInt64, k UInt8, v UInt64) ENGINE = MergeTree ORDER BY id",
                "INSERT INTO m SELECT number, number % 2, 1 FROM numbers(70000)",
                "ALTER TABLE m ADD PROJECTION p (SELECT k, sum(v) GROUP BY k)");
        assertThat(projectionOf(sum)).isNull();

        engine.run("ALTER TABLE m MATERIALIZE PROJECTION p", "ALTER TABLE m UPDATE v = 3 WHERE id < 10");
        engine.run(
                "INSERT INTO m VALUES (70000, 1, 100)", "OPTIMIZE TABLE m", "ALTER TABLE m ADD COLUMN z UInt8 FIRST");
        assertThat(projectionOf(sum)).isEqualTo("p");
        assertThat(engine.run(sum)).isEqualToIgnoringNewLines("35110");
        assertThat(engine.run("SELECT name, rows FROM system.projection_parts WHERE table = 'm'"))
                .isEqualToIgnoringNewLines("p\t2");

        engine.run("ALTER TABLE m DROP PROJECTION p, DROP COLUMN v", "ALTER TABLE m ADD COLUMN v UInt64");
        engine.run("ALTER TABLE m ADD PROJECTION p (SELECT k, sum(v) GROUP BY k)");
        assertThat(engine.run(sum)).isEqualToIgnoringNewLines("0");

        engine.run("ALTER TABLE m MATERIALIZE PROJECTION p", "ALTER TABLE m CLEAR PROJECTION p");
        assertThat(projectionOf(sum)).isNull();
    }

    @Test
    void anExpressionThatFailsLeavesThePartWithoutTheProjection() {
        engine.run(
                "CREATE TABLE f (id UInt64, PROJECTION p (SELECT sum(intDiv(1, id)))) ENGINE = MergeTree ORDER BY id",
                "INSERT INTO f SELECT number FROM numbers(70000)");
        assertThat(engine.run("SELECT count() FROM system.projection_parts WHERE table = 'f'"))
                .isEqualToIgnoringNewLines("0");
        assertThat(engine.run("SELECT sum(intDiv(1, id)) FROM f WHERE id > 0")).isEqualToIgnoringNewLines("1");
    }

    private static @Nullable String projectionOf(String query) {
        Matcher step = Pattern.compile("Projection (\\w+):").matcher(engine.run("EXPLAIN " + query));
        return step.find() ? step.group(1) : null;
    }
}

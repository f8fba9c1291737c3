package dev.penstock.internal.table.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A random view stores what the same SELECT returns from a table. {@code -Dviews.seeds=N} tries more. */
@Tag("slow")
class RandomViewsTest {
    private static final int SMALL_BLOCK = 300;

    /** DuckDB takes this in two batches, on two threads, and is done with the short second one first. */
    private static final int LARGE_BLOCK = 125_000;

    private static final List<String> COLUMNS = List.of(
            "k",
            "s",
            "maybe",
            "7",
            "id * 3 + k",
            "concat(s, '/', toString(k))",
            "JSONExtractUInt(concat('{\"a\":', toString(id), '}'), 'a')",
            "k IN (1, 2)",
            "k IN (1, 2, 3, 5, 8, 11)",
            "s NOT IN ('s1', 's2', 's3', 's5', 's8', 's13', 's21')",
            "maybe IN (0, 1, 2, 3, 4, 5, 6)",
            "k IN (SELECT key FROM labels)",
            "id + (SELECT max(key) FROM labels)",
            "arrayJoin(range(k % 3))",
            "row_number() OVER (ORDER BY id)",
            "rank() OVER (PARTITION BY k ORDER BY s DESC)",
            "sum(id) OVER (PARTITION BY s)",
            "lagInFrame(s) OVER (PARTITION BY k ORDER BY id DESC)");

    private static final List<String> JOINS = List.of(
            "JOIN labels ON k = key",
            "LEFT JOIN labels ON k = key",
            "RIGHT JOIN labels ON k = key",
            "FULL JOIN labels ON k = key",
            "LEFT ANTI JOIN labels ON k = key",
            "ARRAY JOIN [1, 2] AS copy");

    private static final List<String> FILTERS = List.of(
            "WHERE id % 3 > 0",
            "WHERE k IN (0, 2, 4, 6, 8, 10, 12)",
            "WHERE k NOT IN (SELECT key FROM labels)",
            "QUALIFY dense_rank() OVER (PARTITION BY k ORDER BY id) % 2 = 1");

    private static final List<String> ENDINGS =
            List.of("ORDER BY ALL", "ORDER BY ALL LIMIT 100 OFFSET 7", "ORDER BY ALL LIMIT 3 BY c0");

    private static TestEngine engine;

    @BeforeAll
    static void open(@TempDir Path directory) {
        engine = new TestEngine(directory);
        engine.run(
                "CREATE TABLE labels (key UInt8) ENGINE = Memory",
                "INSERT INTO labels VALUES (1), (3), (4), (4), (9), (200)");
    }

    @AfterAll
    static void close() {
        engine.close();
    }

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("views.seeds", 30));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aViewStoresWhatItsSelectReturns(long seed) {
        Random random = new Random(seed * 0x9E3779B97F4A7C15L);
        String source = "source" + seed;
        String view = "view" + seed;
        String query = query(random, source);
        // The ids are distinct and not sorted.
        engine.run(
                "CREATE TABLE %s (id UInt64, k UInt8, s String, maybe Nullable(UInt8)) ENGINE = Memory"
                        .formatted(source),
                "CREATE MATERIALIZED VIEW %s ENGINE = Memory AS %s".formatted(view, query),
                """
                INSERT INTO %s SELECT (number * 7919 + 13) %% 1000003 AS id, id %% 13, concat('s', toString(id %% 29)), \
                nullIf(id %% 11, 3) FROM numbers(%d)""".formatted(source, seed % 6 == 0 ? LARGE_BLOCK : SMALL_BLOCK));

        assertThat(digest(view)).as(query).isEqualTo(digest("(" + query + ")"));
    }

    /** The same for the same rows in any order. */
    private static String digest(String rows) {
        return engine.run("SELECT count(), sum(cityHash64(toString(tuple(*)))) FROM " + rows);
    }

    private static String query(Random random, String source) {
        String from = random.nextInt(5) > 0
                ? source
                : "(SELECT id, k, s, maybe, %s AS inner_value FROM %s) AS rows"
                        .formatted(pick(random, COLUMNS), source);
        List<String> columns = new ArrayList<>(List.of(pick(random, List.of("id", "id", "s")) + " AS c0"));
        for (int count = 1 + random.nextInt(3); count > 0; count--) {
            columns.add(pick(random, COLUMNS) + " AS c" + columns.size());
        }
        if (!from.equals(source)) {
            columns.add("inner_value");
        }
        String query = String.join(
                " ",
                "SELECT",
                sometimes(random, List.of("DISTINCT")),
                String.join(", ", columns),
                "FROM",
                from,
                sometimes(random, JOINS),
                sometimes(random, FILTERS),
                sometimes(random, ENDINGS));
        return random.nextInt(8) > 0
                ? query
                : "SELECT c1, count() AS rows, max(c0) AS greatest FROM (%s) GROUP BY c1".formatted(query);
    }

    private static String sometimes(Random random, List<String> choices) {
        return random.nextInt(5) == 0 ? pick(random, choices) : "";
    }

    private static String pick(Random random, List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}

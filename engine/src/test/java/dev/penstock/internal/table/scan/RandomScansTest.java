package dev.penstock.internal.table.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.PenstockException;
import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Skipping row groups changes no answer, whether a filter, an index, a top-N or FINAL does it. Each seed makes a table with parts
 * of several row groups, which smaller parts overlap. The expected answers come from behind a LIMIT, where nothing is skipped, and
 * for FINAL from a table that GROUP BY collapsed. {@code -Dpruning.seeds=N} runs more, of which the
 * odd ones use Iceberg's layout.
 */
class RandomScansTest {
    private static final int QUERIES = 24;
    private static final int IDS = 400_000;
    private static final String COLUMNS = "id, version, at, maybe, hash, words, grade";

    private Random random = new Random(0);

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("pruning.seeds", 1));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aQueryGivesTheSameRowsAsOneThatReadsEverything(int seed, @TempDir Path directory) {
        random = new Random(seed * 7919L);
        try (TestEngine engine = new TestEngine(directory)) {
            List<String> statements = statements(seed % 2 == 1);
            statements.forEach(engine::run);
            int skipping = 0;
            for (int i = 0; i < QUERIES; i++) {
                boolean isFinal = random.nextInt(3) == 0;
                String shape = query();
                String query = shape.replace("#", isFinal ? "t FINAL" : "t");
                String whole = "(SELECT * FROM %s LIMIT %d)".formatted(isFinal ? "collapsed" : "t", 10 * IDS);

                // The second run fills and uses the query condition cache.
                assertThat(List.of(answer(engine, query), answer(engine, query)))
                        .as("seed %d: %s%n%s", seed, query, String.join(";\n", statements))
                        .containsOnly(engine.run(shape.replace("#", whole)));
                skipping +=
                        engine.run("EXPLAIN indexes = 1 " + query).matches("(?s).* (\\d+)/(?!\\1 )\\d+ row groups.*")
                                ? 1
                                : 0;
            }
            assertThat(skipping).as("queries that skipped a row group").isPositive();
        }
    }

    /** An error counts as a wrong answer, so that the failure names the query. */
    private static String answer(TestEngine engine, String query) {
        try {
            return engine.run(query);
        } catch (PenstockException e) {
            return e.toString();
        }
    }

    /** The oldest part has no indexes. */
    private List<String> statements(boolean isIceberg) {
        int split = IDS / 4 + random.nextInt(IDS / 2);
        return List.of(
                """
                CREATE TABLE t (id UInt32, version UInt8, at DateTime, maybe Nullable(Int32), hash UInt32, words String, grade UInt8)
                ENGINE = ReplacingMergeTree(version) PARTITION BY %s ORDER BY %s SETTINGS iceberg = %b""".formatted(
                                pick("tuple()", "tuple()", "intDiv(id, 170000)", "version % 2"),
                                pick("id", "id", "(id % 2, id)", "(intDiv(id, 1000), id)"),
                                isIceberg),
                "SYSTEM STOP MERGES t",
                insert(1, random.nextInt(IDS), 1 + random.nextInt(50), 500),
                """
                ALTER TABLE t ADD INDEX h hash TYPE bloom_filter, ADD INDEX w words TYPE tokenbf_v1(256, 2, 0),
                    ADD INDEX g grade TYPE set(0), ADD INDEX m toHour(at) TYPE minmax""",
                insert(2, 0, 1, split),
                insert(3, split - random.nextInt(2) * 1000, 1, IDS - split),
                insert(0, random.nextInt(IDS), 1 + random.nextInt(5), 10_000),
                insert(4, random.nextInt(IDS), 1 + random.nextInt(300), 1000),
                """
                CREATE TABLE collapsed ENGINE = MergeTree ORDER BY tuple() AS
                SELECT %s FROM t WHERE (id, version) IN (SELECT id, max(version) FROM t GROUP BY id)""".formatted(COLUMNS));
    }

    private String insert(int version, int firstId, int step, int rows) {
        return """
                INSERT INTO t SELECT %d + number * %d AS id, %d AS version, 1700000000 + intDiv(id, 9) + version * %d,
                    if(id %% 7 = version, NULL, 200000 - id), id * 2654435761, 'w' || toString(intDiv(id, 50000) + version) || ' ok',
                    intDiv(id, 30000) * 7 %% 16
                FROM numbers(%d)""".formatted(firstId, step, version, random.nextInt(2000), rows);
    }

    private String query() {
        String from = " FROM # WHERE " + pick("1", test(), test(), test() + " OR " + test(), test() + " AND " + test());
        if (random.nextBoolean()) {
            return "SELECT count(), sum(id * 5 + version), sum(maybe)" + from;
        }
        return "SELECT %s%s ORDER BY %s%s%s, id, version LIMIT %s OFFSET %s"
                .formatted(
                        COLUMNS,
                        from,
                        pick("id", "at", "maybe", "toStartOfHour(at)", "grade DESC, at", "words"),
                        pick("", " DESC"),
                        pick("", "", "", " NULLS FIRST"),
                        pick("1", "10", "10", "300"),
                        pick("0", "0", "2000"));
    }

    private String test() {
        long id = random.nextInt(IDS);
        String comparison = pick(" = ", " < ", " >= ");
        return pick(
                "id" + comparison + id,
                "maybe" + comparison + (200_000 - id),
                "toStartOfMinute(at)" + comparison + "toDateTime(" + (1_700_000_040 + id / 540 * 60) + ")",
                "toHour(at) = " + random.nextInt(12),
                "hash = " + (id * 2_654_435_761L & 0xFFFF_FFFFL),
                "hasToken(words, 'w" + random.nextInt(12) + "')",
                "grade = " + random.nextInt(16),
                "version = " + random.nextInt(5),
                "id % 1000 = 1");
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}

package dev.penstock.internal.sql.optimize;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.PenstockException;
import dev.penstock.internal.testing.TestEngine;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FailureKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lists that Java reads give the answers that DuckDB gives from behind a LIMIT, where the rule does not reach. */
@Tag("slow")
class ReadListsInJavaTest {
    private static TestEngine engine;

    /** The first part has two row groups. Its last rows have empty lists, and the second part's values are in no dictionary. */
    @BeforeAll
    static void fill(@TempDir Path directory) {
        engine = new TestEngine(directory);
        String insert = """
                INSERT INTO t SELECT
                    mapFilter((k, v) -> id < 120000 AND (id + length(k)) %% 5 > 0 OR id >= 140000,
                        map('a', toString(id %% %1$d), 'long key of a map', repeat('\\xFF', id %% 3), 'a', 'again', 'k' || toString(id %% %1$d), '')),
                    number + %2$d AS id, arrayMap(i -> 'w' || toString((id + i) %% %1$d), range(id %% 4)),
                    map(if(id %% 2, 'x', 'y'), id / 4), map('x', if(id %% 3, id, NULL)), map(if(id %% 3, 'x', 'y'), 'down')
                FROM numbers(%3$d)""";
        engine.run(
                """
                CREATE TABLE t (tags Map(LowCardinality(String), String), id UInt32, words Array(LowCardinality(String)),
                    prices Map(String, Decimal(18, 2)), maybe Map(String, Nullable(UInt32)), moves Map(String, Enum8('up' = 1, 'down' = 2)))
                ENGINE = MergeTree ORDER BY id""",
                "SYSTEM STOP MERGES t",
                insert.formatted(7, 0, 140_000),
                insert.formatted(1_000_000, 140_000, 12_000));
    }

    @AfterAll
    static void close() {
        engine.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT sum(cityHash64(id, tags['a'], tags['long key of a map'], tags['none'])) FROM #",
                "SELECT sum(cityHash64(id, toString(prices['x']), toString(moves['y']))), sum(maybe['x']) FROM #",
                "SELECT sum(id * has(words, 'w3')), sum(id * mapContains(tags, 'k140001')), sum(id * mapContainsValue(tags, '\\xFF')) FROM #",
                "SELECT sum(cityHash64(id, mapKeys(tags), tags.values, length(words), tags.size0)) FROM # WHERE id % 1000 < 5",
                "SELECT DISTINCT arrayJoin(mapKeys(tags)) AS k FROM # WHERE id BETWEEN 100000 AND 140003 ORDER BY k",
                "SELECT DISTINCT * FROM (SELECT id % 2, moves FROM #) WHERE moves['x'] = 'down' ORDER BY ALL",
                "SELECT id, tags['a'], words FROM # ORDER BY intHash32(id) LIMIT 30 OFFSET 7",
                "SELECT id, tags, tags['a'] FROM # WHERE tags['a'] = '5' ORDER BY id DESC LIMIT 3",
                "SELECT id, words FROM # WHERE has(words, 'w140002') AND id > 130000 ORDER BY words LIMIT 10",
                "SELECT count() FROM (SELECT * FROM # WHERE tags['a'] = '2' LIMIT 5)",
                "SELECT w, sum(length(arrayFilter(x -> x = 'w' || tags['a'], words))) FROM # ARRAY JOIN words AS w WHERE id < 9000 GROUP BY w ORDER BY w",
                "SELECT v, count() FROM numbers(1000) AS n JOIN (SELECT id, tags['a'] AS v FROM #) AS s ON id = number * 77 GROUP BY v ORDER BY v"
            })
    void aQueryGivesTheSameRowsAsOneThatDuckDbReads(String shape) {
        String query = shape.replace("#", "t");

        // The second run uses the query condition cache.
        assertThat(List.of(engine.run(query), engine.run(query)))
                .containsOnly(engine.run(shape.replace("#", "(SELECT * FROM t LIMIT 1000000)")));
    }

    /** Looking a key up needs no page of the values unless a row has the key, while DuckDB would read them all. */
    @Test
    void damageFailsOnlyTheQueriesThatReadIt() throws IOException {
        engine.run(
                "CREATE TABLE d (id UInt8, m Map(String, String)) ENGINE = MergeTree ORDER BY id",
                "INSERT INTO d SELECT 1, map('a', hex(intHash64(number))) FROM numbers(20000)");
        Path part = Path.of(
                engine.run("SELECT path FROM system.parts WHERE table = 'd'").strip());
        byte[] bytes = Files.readAllBytes(part);
        bytes[bytes.length / 2] ^= 1;
        Files.write(part, bytes);

        assertThat(engine.run("SELECT countIf(m['b'] = '') FROM d").strip()).isEqualTo("20000");
        assertThatThrownBy(() -> engine.run("SELECT max(m['a']) FROM d"))
                .isInstanceOfSatisfying(PenstockException.class, error -> {
                    assertThat(error.errorCode()).isEqualTo(ErrorCode.CORRUPTED_DATA);
                    assertThat(error.kind()).isNotEqualTo(FailureKind.DATA);
                });
    }
}

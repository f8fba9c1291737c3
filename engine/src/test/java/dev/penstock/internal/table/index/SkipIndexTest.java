package dev.penstock.internal.table.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.testing.TestEngine;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SkipIndexTest {
    private static final Pattern PARTS = Pattern.compile("Parts: (\\d+)/");
    private static TestEngine engine;

    /** The least and the greatest value of each column are the same in all parts, so only an index can tell the parts apart. */
    @BeforeAll
    static void fill(@TempDir Path directory) {
        engine = new TestEngine(directory);
        engine.run("""
                CREATE TABLE t (p UInt8, n Nullable(Int32), k UInt8, s String, g String, w String, a Array(String),
                    m Map(LowCardinality(String), String),
                    INDEX n n TYPE bloom_filter(0.001), INDEX k k TYPE set(3), INDEX d k + 0.5 * (k % 100) * 3 TYPE minmax,
                    INDEX s s TYPE tokenbf_v1(256, 2, 0), INDEX l lower(g) TYPE ngrambf_v1(3, 256, 2, 0),
                    INDEX w w TYPE text(tokenizer = splitByNonAlpha), INDEX a a TYPE bloom_filter(0.001),
                    INDEX m (mapKeys(m), mapValues(m)) TYPE bloom_filter(0.001))
                ENGINE = MergeTree PARTITION BY p ORDER BY tuple()""", """
                INSERT INTO t SELECT p, [0, 10 + p, 99][i], [0, 10 * p + 5, 100][i], ['!', 'get item' || d || ' ok', '~'][i] AS s,
                    upper(s), s, ['tag' || d, 'all'], map('key' || d, 'value' || d, 'all', '')
                FROM (SELECT number % 4 AS p, toString(p) AS d, 1 + intDiv(number, 4) AS i FROM numbers(12))""");
        engine.restart();
    }

    @AfterAll
    static void close() {
        engine.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            n = 11                                   | 1
            n IN (10, 12, 50)                        | 2
            n != 11                                  | 4
            n = 11 OR hasToken(s, 'item2')           | 2
            n = 11 OR length(s) = 1                  | 4
            k BETWEEN 10 AND 20 AND k = 15           | 1
            k + 0.5 * (k % 100) * 3 > 200            | 0
            s = 'get item1 ok'                       | 1
            s LIKE '% item1 %'                       | 1
            s LIKE '%item1%'                         | 4
            NOT hasToken(s, 'item1')                 | 4
            startsWith(s, 'get item3 o')             | 1
            endsWith(s, 't item3 ok')                | 1
            lower(g) LIKE '%tem1%'                   | 1
            g LIKE '%TEM1%'                          | 4
            multiSearchAny(lower(g), ['em0', 'em3']) | 2
            hasAnyTokens(w, ['item0', 'item1'])      | 2
            hasAllTokens(w, 'ok, item1')             | 1
            hasAllTokens(w, ['item0', 'item1'])      | 0
            has(a, 'tag2')                           | 1
            hasAny(a, ['tag2', 'tag3'])              | 2
            hasAll(a, ['all', 'tag3'])               | 1
            mapContains(m, 'key1')                   | 1
            has(mapValues(m), 'value1')              | 1
            m['key1'] = 'value1'                     | 1
            m['key1'] = 'value2'                     | 0
            m['key1'] = ''                           | 4
            """)
    void anIndexSkipsThePartsThatCannotMatch(String condition, int parts) {
        assertThat(partsRead("t WHERE " + condition)).isEqualTo(parts);
        assertThat(engine.run("SELECT count() FROM t WHERE " + condition))
                .isEqualTo(engine.run("SELECT countIf(%s) FROM t".formatted(condition)));
    }

    @Test
    void hasAnyFindsTheDefaultValueInANullElement() {
        engine.run(
                "CREATE TABLE nulls (a Array(Nullable(String)), INDEX i a TYPE set(0)) ENGINE = MergeTree ORDER BY tuple()",
                "INSERT INTO nulls VALUES ([NULL])");

        assertThat(engine.run("SELECT count() FROM nulls WHERE hasAny(a, [''])"))
                .isEqualTo(engine.run("SELECT hasAny(a, ['']) FROM nulls"));
    }

    @Test
    void subcolumnsAreIndexed() {
        engine.run("""
                CREATE TABLE nested (p UInt8, m Map(String, String), t Tuple(a String, b String),
                    INDEX v m.values TYPE bloom_filter(0.001), INDEX b t.b TYPE set(0))
                ENGINE = MergeTree PARTITION BY p ORDER BY p""", "INSERT INTO nested VALUES (1, {'x': 'y'}, ('x', 'y')), (2, {'y': 'x'}, ('y', 'x'))");

        for (String condition : List.of("has(m.values, 'x')", "m['y'] = 'x'", "t.b = 'x'")) {
            assertThat(partsRead("nested WHERE " + condition)).as(condition).isEqualTo(1);
            assertThat(engine.run("SELECT p FROM nested WHERE " + condition)).isEqualTo("2");
        }
        assertThat(engine.run("SELECT p FROM nested WHERE t.a = 'x' AND has(m.keys, 'x')"))
                .isEqualTo("1");
    }

    @Test
    void aSettingTurnsIndexesOff() {
        assertThat(partsRead("t WHERE n = 11 SETTINGS use_skip_indexes = 0")).isEqualTo(4);
    }

    @Test
    void anAddedIndexCoversNewPartsUntilItIsMaterialized() {
        engine.run(
                "CREATE TABLE added (p UInt8, s String) ENGINE = MergeTree PARTITION BY p ORDER BY p",
                "INSERT INTO added VALUES (1, 'ac b'), (2, 'ac b')",
                "ALTER TABLE added ADD INDEX i s TYPE tokenbf_v1(256, 2, 0), ADD INDEX j s TYPE ngrambf_v1(1, 256, 2, 0)",
                "ALTER TABLE added DROP INDEX j",
                "INSERT INTO added VALUES (3, 'ac b')");
        String search = "added WHERE hasToken(s, 'c')";
        String size = "SELECT data_compressed_bytes FROM system.data_skipping_indices WHERE table = 'added'";
        assertThat(partsRead(search)).isEqualTo(2);

        engine.run("ALTER TABLE added MATERIALIZE INDEX i IN PARTITION 1");
        assertThat(partsRead(search)).isEqualTo(1);

        engine.run("ALTER TABLE added MATERIALIZE INDEX i", "ALTER TABLE added RENAME COLUMN s TO r");
        search = search.replace("(s", "(r");
        assertThat(partsRead(search)).isZero();
        assertThat(engine.run(size)).isEqualTo("192");

        engine.run("ALTER TABLE added CLEAR INDEX i", "ALTER TABLE added CLEAR INDEX IF EXISTS j");
        assertThat(partsRead(search)).isEqualTo(3);
        assertThat(engine.run(size)).isEqualTo("0");
        assertThatThrownBy(() -> engine.run("ALTER TABLE added MATERIALIZE INDEX j"))
                .hasMessageContaining("no index");

        engine.run("OPTIMIZE TABLE added FINAL");
        assertThat(partsRead(search)).isZero();
    }

    @Test
    void anIndexIsNotUsedForAnotherColumnOrExpressionOfTheSameName() {
        engine.run(
                "CREATE TABLE changed (k UInt8, x UInt8, y UInt8 ALIAS x + 1, INDEX i x TYPE set(0), INDEX j y TYPE set(0)) ENGINE = MergeTree ORDER BY k",
                "INSERT INTO changed VALUES (1, 1)",
                "ALTER TABLE changed MODIFY COLUMN y UInt8 ALIAS x + 2");
        assertThat(engine.run("SELECT count() FROM changed WHERE y = 3")).isEqualTo("1");

        engine.run(
                "ALTER TABLE changed DROP INDEX i, DROP INDEX j, DROP COLUMN y",
                "ALTER TABLE changed DROP COLUMN x",
                "ALTER TABLE changed ADD COLUMN x UInt8 DEFAULT 7, ADD INDEX i x TYPE set(0)");
        assertThat(engine.run("SELECT count() FROM changed WHERE x = 7")).isEqualTo("1");
    }

    @Test
    void finalNeverSkipsTheRowThatReplacesAMatch() {
        engine.run(
                "CREATE TABLE replaced (k UInt8, s String, INDEX i s TYPE bloom_filter) ENGINE = ReplacingMergeTree ORDER BY k",
                "SYSTEM STOP MERGES replaced",
                "INSERT INTO replaced VALUES (1, 'old')",
                "INSERT INTO replaced VALUES (1, 'new')");

        assertThat(engine.run("SELECT count() FROM replaced FINAL WHERE s = 'old'"))
                .isEqualTo("0");
    }

    @Test
    void anExpressionThatFailsLeavesItsRowsUnindexed() {
        engine.run(
                "CREATE TABLE failing (s String, INDEX i toUInt8(s) TYPE minmax) ENGINE = MergeTree ORDER BY s",
                "INSERT INTO failing VALUES ('1'), ('x')");

        assertThat(partsRead("failing WHERE toUInt8(s) = 9")).isEqualTo(1);
    }

    @Test
    void aDamagedIndexSkipsNothing() throws IOException {
        engine.run(
                "CREATE TABLE damaged (s String, INDEX i s TYPE tokenbf_v1(256, 2, 0)) ENGINE = MergeTree ORDER BY s",
                "INSERT INTO damaged VALUES ('ac b')");
        Path path = Path.of(engine.run("SELECT path FROM system.parts WHERE table = 'damaged'"));
        byte[] file = Files.readAllBytes(path);
        int footer = file.length
                - 8
                - ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(file.length - 8);
        Arrays.fill(file, footer - 64, footer, (byte) 0);
        FileTime written = Files.getLastModifiedTime(path);
        assertThat(partsRead("damaged WHERE hasToken(s, 'c')")).isZero();
        Files.write(path, file);
        Files.setLastModifiedTime(path, written);

        assertThat(engine.run("SELECT count() FROM damaged WHERE hasToken(s, 'b')"))
                .isEqualTo("1");
    }

    @Test
    void aMergedPartHasAFilterForEachRowGroup() {
        engine.run(
                "CREATE TABLE large (k UInt32, h UInt32, INDEX i h TYPE bloom_filter(0.001)) ENGINE = MergeTree ORDER BY k",
                "INSERT INTO large SELECT number * 2 AS k, k * 2654435761 FROM numbers(150000)",
                "INSERT INTO large SELECT number * 2 + 1 AS k, k * 2654435761 FROM numbers(150000)",
                "OPTIMIZE TABLE large FINAL");
        String query = "SELECT k FROM large WHERE h = toUInt32(200001 * 2654435761)";

        assertThat(engine.run(query)).isEqualTo("200001");
        assertThat(engine.run("EXPLAIN indexes = 1 " + query))
                .contains("Skip index i bloom_filter(0.001): 1/1 parts, 1/3 row groups");
    }

    private static int partsRead(String from) {
        return Integer.parseInt(PARTS.matcher(engine.run("EXPLAIN SELECT * FROM " + from))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1));
    }
}

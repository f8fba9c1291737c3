package dev.penstock.internal.table.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.dynamic.JsonBuckets;
import dev.penstock.internal.base.dynamic.ShreddedPath;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.parts.parquet.PartFooter;
import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table whose parts shred their paths answers as one whose parts keep them all in buckets. */
@Tag("slow")
class ShreddedPathsTest {
    private static final String DECLARED = "level LowCardinality(String), code UInt16, price Nullable(Decimal(9, 2))";

    /** The path v changes its type from part to part, m from row to row, and the keys k0, k1, ... never repeat. */
    private static final String DOCUMENT = """
            concat('{"n":', toString(number %% 7 - 3), ',"s":"w\\\\u0001', toString(number %% 5), '","k', toString(number), '":1',
              ',"m":', ['1', '2.5', '2.5', '"3"', 'null'][1 + number %% 5], ',"v":', %s, ',"list":[1]',
              if(number %% 4 = 0, ',"level":"warn","price":1.25,"at":"2024-01-02 03:04:05","N":true', ''),
              ',"code":', toString(number %% 3), '}')""";

    private static Path directory;
    private static TestEngine engine;

    @BeforeAll
    static void fill(@TempDir Path temporary) {
        directory = temporary;
        engine = new TestEngine(directory);
        for (String table : List.of("shredded", "plain")) {
            engine.run(
                    "CREATE TABLE %s (id UInt64, doc JSON(%s%s)) ENGINE = ReplacingMergeTree ORDER BY id"
                            .formatted(table, table.equals("plain") ? "max_dynamic_paths = 0, " : "", DECLARED),
                    "SYSTEM STOP MERGES " + table,
                    insert(table, "toString(number)", "numbers(1200)"),
                    insert(table, "'\"text\"'", "numbers(1100, 1000)"),
                    insert(table, "'0.5'", "numbers(2090, 20)"));
        }
    }

    private static String insert(String table, String value, String rows) {
        return "INSERT INTO %s SELECT number, %s FROM %s".formatted(table, DOCUMENT.formatted(value), rows);
    }

    @AfterAll
    static void close() {
        engine.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id, doc FROM t",
                "SELECT id FROM t WHERE id > 1150",
                "SELECT doc.n, doc.s, doc.m, doc.v, doc.at, doc.N, doc.list, doc.k7, doc.none, dynamicType(doc.v) FROM t",
                "SELECT doc.n.:Int64, doc.n.:String, doc.m.:Int64, doc.m.:Float64, doc.v.:String, doc.at.:DateTime FROM t",
                "SELECT doc.n::UInt8, doc.m::Float64, doc.s::Nullable(Int8), doc.v::String, doc.at::Date, doc.N::String FROM t",
                "SELECT doc.n > 0, doc.n + doc.n, length(doc.s), doc.m IS NULL, doc.at IS NOT NULL, ifNull(doc.N, 1) FROM t",
                "SELECT if(id < 1100, doc.v::Int64, 0), if(id > 9999, doc.s::Array(UUID), []) FROM t",
                "SELECT doc.n, count(), uniq(doc.s.:String) FROM t WHERE doc.s LIKE '%3' GROUP BY doc.n",
                "SELECT id, doc.v, doc.n.:Int64 FROM t FINAL WHERE doc.n.:Int64 = 1",
                "SELECT d.n.:Int64, d FROM (SELECT doc AS d FROM t UNION ALL SELECT doc FROM t WHERE doc.n = 2)",
                "SELECT d.v FROM (SELECT DISTINCT doc AS d FROM t)",
                "SELECT d.v FROM (SELECT doc AS d FROM t INTERSECT SELECT doc FROM t WHERE doc.n = 1)",
                "SELECT d.v FROM (SELECT argMax(doc, id) AS d FROM t)",
                "SELECT a.doc.n, b.doc.s, b.doc.n::Int8 FROM t AS a LEFT JOIN t AS b ON a.id = b.id + 2000",
                "SELECT b.doc.n, b.doc.code FROM t AS a LEFT JOIN t AS b ON a.id = b.id + 2000 SETTINGS join_use_nulls = 1",
                "SELECT id FROM t WHERE doc IN (SELECT doc FROM t ORDER BY doc.n::Int8, id LIMIT 1)",
                "SELECT _part, arrayMap(x -> x + doc.n.:Int64, [1]) FROM t ORDER BY doc.m::Float64, id, _part LIMIT 9",
                "SELECT doc.at::String, doc.at > '2024-01-02 05:00:00' FROM t SETTINGS session_timezone = 'Asia/Tokyo'"
            })
    void answersAreTheSame(String query) {
        assertThat(rows(query, "shredded")).isNotEmpty().isEqualTo(rows(query, "plain"));
    }

    private static List<String> rows(String query, String table) {
        return engine.run(query.replaceAll("\\bt\\b", table)).lines().sorted().toList();
    }

    @Test
    void pathsAreReadUnderARowPolicyWhoseHiddenRowsReachNoFilter() {
        engine.run(
                "CREATE TABLE guarded AS shredded",
                insert("guarded", "toString(number)", "numbers(1200)"),
                "CREATE USER reader",
                "GRANT SELECT ON guarded TO reader",
                "CREATE ROW POLICY odd ON guarded USING doc.v.:Int64 % 2 = 1 TO reader");

        assertThat(engine.signIn("reader")
                        .run("SELECT count(), max(doc.n.:Int64) FROM guarded WHERE NOT throwIf(doc.v.:Int64 = 2)"))
                .isEqualTo("600\t3");
    }

    @Test
    void aDeclaredPathHasItsDefaultWhereItIsMissing() {
        assertThat(engine.run("SELECT doc.level, doc.code, doc.price FROM shredded WHERE id IN (3, 4) ORDER BY id"))
                .isEqualTo("\t0\t\\N\nwarn\t1\t1.25");
    }

    @Test
    void frequentPathsGetColumnsAndKeysThatNeverRepeatDoNot() {
        assertThat(shreddedPaths("shredded")).containsExactly("N", "at", "code", "level", "m", "n", "price", "s", "v");
        assertThat(shreddedPaths("plain")).containsExactly("code", "level", "price");
    }

    /** The merge is large enough to be read in Java, and its first range of keys lacks the later path. */
    @Test
    void mergesAndMutationsKeepTheDocumentsAndTheirPaths() {
        String document = "concat('{\"', if(id < 200000, 'early', 'late'), '\":', toString(id), '}')";
        engine.run(
                "CREATE TABLE merged (id UInt64, text JSON) ENGINE = MergeTree ORDER BY id",
                "INSERT INTO merged SELECT number AS id, " + document + " FROM numbers(200000)",
                "INSERT INTO merged SELECT number AS id, " + document + " FROM numbers(200000, 50000)",
                "OPTIMIZE TABLE merged FINAL",
                "ALTER TABLE merged RENAME COLUMN text TO doc");
        assertThat(engine.run("SELECT countIf(doc.early IS NOT NULL), min(doc.late.:Int64) FROM merged"))
                .isEqualTo("200000\t200000");
        engine.run("ALTER TABLE merged DELETE WHERE doc.early < 60000 SETTINGS mutations_sync = 1");
        assertThat(shreddedPaths("merged")).containsExactly("early", "late");
        assertThat(engine.run(
                        "SELECT count(), countIf(toString(doc) = " + document + ") FROM merged WHERE id % 10 = 0"))
                .isEqualTo("19000\t19000");
    }

    @Test
    void aSkipIndexOnAPathPrunes() {
        engine.run(
                "CREATE TABLE indexed (doc JSON(k UInt8), INDEX i doc.n.:Int64 TYPE minmax) ENGINE = MergeTree PARTITION BY doc.k ORDER BY ()",
                "INSERT INTO indexed VALUES ('{\"k\":1,\"n\":1,\"m\":2}'), ('{\"k\":2,\"n\":2,\"m\":2}')");
        for (String filter : List.of("doc.k = 2", "doc.n.:Int64 = 2")) {
            assertThat(engine.run("SELECT doc.n FROM indexed WHERE " + filter + " SETTINGS max_rows_to_read = 1"))
                    .isEqualTo("2");
        }
        assertThat(engine.run("SELECT count() FROM indexed WHERE doc.m.:Int64 = 2"))
                .isEqualTo("2");
    }

    /** The condition cache keeps what a filter found when it comes a second time. The two paths share a bucket. */
    @Test
    void filtersOnTwoPathsAreNotTakenForEachOther() {
        String other = IntStream.range(0, 1000)
                .mapToObj(i -> "p" + i)
                .filter(path -> JsonBuckets.bucketOf(path) == JsonBuckets.bucketOf("a"))
                .findFirst()
                .orElseThrow();
        engine.run(
                "CREATE TABLE cached (doc JSON) ENGINE = MergeTree ORDER BY ()",
                "INSERT INTO cached SELECT if(number = 7, '{\"a\":1}', if(number = 99999, '{\"" + other
                        + "\":1}', '{}')) FROM numbers(100000)");
        for (String path : List.of("a", "a", "a", other)) {
            assertThat(engine.run("SELECT count() FROM cached WHERE doc." + path + ".:Int64 = 1"))
                    .isEqualTo("1");
        }
    }

    /** Those of the table's largest part. */
    private static List<String> shreddedPaths(String table) {
        Path file = directory.resolve(engine.run(
                "SELECT path FROM system.parts WHERE active AND table = '" + table + "' ORDER BY rows DESC LIMIT 1"));
        List<Field> fields = List.of(new Field("id", IntegerType.UINT64), new Field("doc", JsonType.JSON));
        return PartFooter.read(file, fields).shredding().paths().stream()
                .map(ShreddedPath::path)
                .toList();
    }
}

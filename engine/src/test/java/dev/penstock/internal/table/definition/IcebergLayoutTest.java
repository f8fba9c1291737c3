package dev.penstock.internal.table.definition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.layout.IcebergTypes;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.testing.PlainDuckDb;
import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With {@code iceberg = 1}, a reader that goes by field ids sees in the parts what a SELECT sees. */
@Tag("slow")
class IcebergLayoutTest {
    private static final String ICEBERG = " ENGINE = MergeTree ORDER BY tuple() SETTINGS iceberg = 1";

    /** @param read the value as another program prints it, after the type that it finds in the file */
    private record Example(String type, String value, String icebergType, String read) {}

    private static final List<Example> EXAMPLES = List.of(
            new Example("Bool", "true", "boolean", "BOOLEAN true"),
            new Example("Int8", "-128", "int", "INTEGER -128"),
            new Example("UInt16", "65535", "int", "INTEGER 65535"),
            new Example("UInt32", "4294967295", "long", "BIGINT 4294967295"),
            new Example("Int64", "-1", "long", "BIGINT -1"),
            new Example("UInt64", "18446744073709551614", "decimal(20, 0)", "DECIMAL(20,0) 18446744073709551614"),
            new Example("Float32", "0.5", "float", "FLOAT 0.5"),
            new Example("Decimal(5, 2)", "-1.25", "decimal(9, 2)", "DECIMAL(9,2) -1.25"),
            new Example("Decimal(19, 1)", "-1.5", "decimal(38, 1)", "DECIMAL(38,1) -1.5"),
            new Example("LowCardinality(String)", "'é\\xFF'", "string", "VARCHAR é" + Character.toString(0x10FFFF)),
            new Example("FixedString(2)", "'ab'", "string", "VARCHAR ab"),
            new Example("Nullable(Enum8('z' = -1, 'a' = 1))", "'z'", "string", "VARCHAR z"),
            new Example(
                    "UUID",
                    "'f0000000-0000-4000-8000-000000000001'",
                    "uuid",
                    "UUID f0000000-0000-4000-8000-000000000001"),
            new Example("IPv4", "'255.0.0.1'", "long", "BIGINT 4278190081"),
            new Example("IPv6", "'4142:4344:4546:4748:494a:4b4c:4d4e:4f50'", "binary", "BLOB ABCDEFGHIJKLMNOP"),
            new Example("Date", "'2149-06-06'", "date", "DATE 2149-06-06"),
            new Example("Date32", "'1900-01-01'", "date", "DATE 1900-01-01"),
            new Example(
                    "DateTime('Asia/Tokyo')",
                    "'2026-03-01 09:00:00'",
                    "timestamptz",
                    "TIMESTAMP WITH TIME ZONE 2026-03-01 00:00:00+00"),
            new Example(
                    "DateTime64(3, 'UTC')",
                    "'1969-12-31 23:59:59.999'",
                    "timestamptz",
                    "TIMESTAMP WITH TIME ZONE 1969-12-31 23:59:59.999+00"),
            new Example("SimpleAggregateFunction(max, UInt8)", "255", "int", "INTEGER 255"),
            new Example("Array(Nullable(UInt32))", "[1, NULL]", "list", "BIGINT[] [1, NULL]"),
            new Example("Map(String, UInt8)", "{'b': 1, 'a': 2}", "map", "MAP(VARCHAR, INTEGER) {b=1, a=2}"),
            new Example(
                    "Tuple(x UInt8, y String)", "(1, 'a')", "struct", "STRUCT(x INTEGER, y VARCHAR) {'x': 1, 'y': a}"));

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
    void aFileHoldsEachTypeInItsIcebergForm() throws SQLException {
        StringJoiner columns = new StringJoiner(", ", "CREATE TABLE forms (", ")" + ICEBERG);
        StringJoiner values = new StringJoiner(", ", "INSERT INTO forms VALUES (", ")");
        StringJoiner printed = new StringJoiner(", ", "SELECT concat_ws(chr(10), ", ") FROM read_parquet(");
        for (int i = 0; i < EXAMPLES.size(); i++) {
            Example example = EXAMPLES.get(i);
            columns.add("c" + i + " " + example.type());
            values.add(example.value());
            printed.add("typeof(c%d) || ' ' || c%1$d::VARCHAR".formatted(i));
            assertThat(IcebergTypes.of(new Field("c", Parser.type(example.type())), 1, "")
                            .type())
                    .isEqualTo(example.icebergType());
        }
        engine.run(columns.toString(), values.toString());

        assertThat(PlainDuckDb.ask(printed + files("forms") + ")").lines())
                .containsExactlyElementsOf(EXAMPLES.stream().map(Example::read).toList());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UInt128",
                "Decimal(39, 0)",
                "Array(Nullable(DateTime64(7)))",
                "JSON",
                "Map(String, Dynamic)",
                "AggregateFunction(uniq, UInt8)"
            })
    void aColumnWithoutAFormIsRefusedByName(String type) {
        engine.run(
                "CREATE OR REPLACE TABLE plain (n UInt8, odd " + type + ") ENGINE = MergeTree ORDER BY n",
                "CREATE OR REPLACE TABLE open (n UInt8)" + ICEBERG);
        for (String statement : List.of(
                "CREATE TABLE refused (n UInt8, odd " + type + ")" + ICEBERG,
                "ALTER TABLE plain MODIFY SETTING iceberg = 1",
                "ALTER TABLE open ADD COLUMN odd " + type)) {
            assertThatThrownBy(() -> engine.run(statement))
                    .hasMessageContaining("Column odd cannot be in a table with iceberg = 1");
        }
    }

    @Test
    void twoFieldsOfOneNameAreRefused() {
        assertThatThrownBy(() -> engine.run("CREATE TABLE refused (t Tuple(a UInt8), `t.a` UInt8)" + ICEBERG))
                .hasMessageContaining("`t.a` for two fields");
    }

    @Test
    void aMapWithAKeyTwiceIsRefusedWhereverItComesFrom() {
        String twice = "[map(1, 'a', 2, 'b', 1, 'c')]";
        engine.run(
                "CREATE TABLE maps (m Array(Map(UInt8, String)), s Map(String, UInt8))" + ICEBERG,
                "CREATE TABLE plain_maps AS maps ENGINE = MergeTree SETTINGS iceberg = 0",
                "INSERT INTO maps (m) VALUES ([{1: 'a', 2: 'a'}, {1: 'a'}])",
                "INSERT INTO plain_maps (m) SELECT " + twice);
        for (String statement : List.of(
                "INSERT INTO maps (m) SELECT " + twice,
                "INSERT INTO maps (s) VALUES ({'a': 1, 'b': 2, 'a': 3})",
                "ALTER TABLE maps UPDATE m = " + twice + " WHERE 1",
                "ALTER TABLE maps ATTACH PARTITION tuple() FROM plain_maps",
                "ALTER TABLE plain_maps MODIFY SETTING iceberg = 1")) {
            assertThatThrownBy(() -> engine.run(statement))
                    .isInstanceOf(DataException.class)
                    .hasMessageMatching(
                            "(?s).*column [ms] of default.(plain_)?maps cannot hold a Map that has a key twice.*");
        }
        assertThat(engine.run("SELECT m FROM maps")).isEqualTo("[{1:'a',2:'a'},{1:'a'}]");
    }

    @Test
    void aNumberOutsideItsTypeIsRefused() {
        String largest = "toDecimal128('" + "9".repeat(38) + "', 0)";
        engine.run(
                "CREATE TABLE numbers (e Enum8('a' = 1), d Decimal128(0))" + ICEBERG,
                "INSERT INTO numbers (d) SELECT arrayJoin([" + largest + ", -" + largest + "])");

        assertThatThrownBy(
                        () -> engine.run(
                                "INSERT INTO numbers (e) SETTINGS input_format_allow_lossy_values = 1 FORMAT JSONEachRow {\"e\": null}"))
                .hasMessageContaining("the number 0, which has no name");
        assertThatThrownBy(() -> engine.run("INSERT INTO numbers (d) SELECT sum(arrayJoin([" + largest + ", 1]))"))
                .hasMessageContaining("column d of default.numbers cannot hold a Decimal of more than 38 digits");
    }

    @Test
    void changesOfColumnsFollow() throws SQLException {
        engine.run(
                "CREATE TABLE t (id UInt8, a String, b String) ENGINE = MergeTree PARTITION BY id ORDER BY id",
                "INSERT INTO t VALUES (1, 'a1', 'b1'), (2, 'a2', 'b2'), (3, 'a3', 'b3')",
                "ALTER TABLE t MODIFY SETTING iceberg = 1",
                "DELETE FROM t WHERE id = 3");
        String converted = files("t");

        engine.run(
                "ALTER TABLE t DROP COLUMN a, RENAME COLUMN b TO a",
                "ALTER TABLE t ADD COLUMN b Nullable(String), MODIFY COLUMN a Nullable(String)");
        assertThat(files("t")).as("the parts, which need no rewriting").isEqualTo(converted);
        engine.run("INSERT INTO t VALUES (4, 'b4', 'new')");
        assertField(3, "a", "b1,b2,b4");
        assertField(4, "b", "NULL,NULL,new");

        String complete = engine.run("SELECT path FROM system.parts WHERE table = 't' AND partition = '4'");
        engine.run("ALTER TABLE t MODIFY COLUMN b DEFAULT upper(a)");
        assertField(4, "b", "B1,B2,new");
        assertThat(files("t")).contains(complete);

        engine.run("ALTER TABLE t ADD COLUMN n UInt32, ADD COLUMN m UInt8 MATERIALIZED id * 2");
        assertField(5, "n", "0,0,0");
        assertField(6, "m", "2,4,8");

        engine.run("ALTER TABLE t MODIFY COLUMN m Float64");
        engine.restart();
        engine.run("INSERT INTO t (id, a) VALUES (5, 'b5')");
        assertField(3, "a", "b1,b2,b4,b5");
        assertField(7, "toDecimalString(m, 1)", "2.0,4.0,8.0,10.0");

        engine.run("ALTER TABLE t RESET SETTING iceberg");
        assertThat(PlainDuckDb.ask("SELECT count(field_id) FROM parquet_schema(" + files("t") + ")"))
                .isEqualTo("0");
        assertThat(engine.run("SELECT groupArray(b) FROM (SELECT b FROM t ORDER BY id)"))
                .isEqualTo("['B1','B2','new','B5']");
    }

    @Test
    void aCascadeFillsInTheDefaultsOfEveryTarget() throws SQLException {
        engine.run(
                "CREATE TABLE source (id UInt8) ENGINE = Null",
                "CREATE TABLE first (id UInt8)" + ICEBERG,
                "CREATE TABLE second (id UInt8)" + ICEBERG,
                "CREATE MATERIALIZED VIEW to_first TO first AS SELECT id FROM source",
                "CREATE MATERIALIZED VIEW to_second TO second AS SELECT id FROM first",
                "INSERT INTO source VALUES (1)",
                "ALTER TABLE source ADD COLUMN n UInt8 CASCADE",
                "SYSTEM STOP MERGES first",
                "SYSTEM STOP MERGES second",
                "INSERT INTO source VALUES (2, 8)");

        for (String table : List.of("first", "second")) {
            assertThat(PlainDuckDb.ask("SELECT string_agg(n ORDER BY id) FROM read_parquet(" + files(table) + ")"))
                    .isEqualTo("0,8");
        }
    }

    @Test
    void detachedPartsThatWouldNeedRewritingStopAnAlter() {
        engine.run(
                "CREATE TABLE away (n UInt8) ENGINE = MergeTree ORDER BY n",
                "INSERT INTO away VALUES (1)",
                "ALTER TABLE away DETACH PARTITION tuple()");

        assertThatThrownBy(() -> engine.run("ALTER TABLE away MODIFY SETTING iceberg = 1"))
                .hasMessageContaining("detached parts");
    }

    /** The parts are large enough for projections, for lists to be read in Java, and for a merge in Java. */
    @Test
    void queriesGiveTheSameAnswersInBothLayouts() {
        engine.run(
                """
                CREATE TABLE native (
                    kind Enum8('z' = -1, 'a' = 1, 'm' = 3), id UInt64, at DateTime, element0 Array(UInt64), m Map(String, UInt32),
                    PROJECTION by_hour (SELECT toStartOfHour(at), kind, max(id) GROUP BY 1, 2))
                ENGINE = MergeTree ORDER BY (kind, id)""",
                "CREATE TABLE lake AS native ENGINE = MergeTree SETTINGS iceberg = 1",
                """
                INSERT INTO native SELECT ['z', 'a', 'm'][1 + number % 3], bitNot(number), toDateTime(1700000000 + number),
                    [bitNot(number % 7)], map('k', 4294967295 - number % 9) FROM numbers(130000)""",
                "ALTER TABLE lake ATTACH PARTITION tuple() FROM native",
                "ALTER TABLE native ATTACH PARTITION tuple() FROM lake",
                "ALTER TABLE lake REPLACE PARTITION tuple() FROM native",
                "OPTIMIZE TABLE lake FINAL");

        for (String query : List.of(
                "SELECT count(), sum(cityHash64(kind, id, at, element0, m)) FROM #",
                "SELECT sum(m['k']), sum(length(element0)), max(mapValues(m)) FROM # WHERE kind < 'm'",
                "SELECT * FROM # ORDER BY kind DESC, id LIMIT 3",
                "SELECT * FROM # WHERE kind = 'z' AND id = 18446744073709551612",
                "SELECT toStartOfHour(at), kind, max(id) FROM # GROUP BY 1, 2 ORDER BY 1, 2")) {
            assertThat(engine.run(query.replace("#", "lake")))
                    .as(query)
                    .isNotEmpty()
                    .isEqualTo(engine.run(query.replace("#", "native")));
        }
        assertThat(engine.run("EXPLAIN SELECT toStartOfHour(at), kind, max(id) FROM lake GROUP BY 1, 2"))
                .contains("by_hour");
        assertThat(engine.run("EXPLAIN indexes = 1 SELECT sum(id) FROM lake WHERE kind = 'z'"))
                .contains("1/3 row groups");
    }

    /** The values of a field in the files, found by its id, and those of an expression in a SELECT. */
    private static void assertField(int id, String expression, String expected) throws SQLException {
        assertThat(PlainDuckDb.ask("""
                        SELECT string_agg(coalesce(v, 'NULL') ORDER BY id) FROM read_parquet(%s, schema = map{
                            1: {name: 'id', type: 'INT', default_value: NULL}, %d: {name: 'v', type: 'VARCHAR', default_value: NULL}})""".formatted(files("t"), id))).isEqualTo(expected);
        assertThat(engine.run("SELECT ifNull(toString(" + expression + "), 'NULL') FROM t ORDER BY id")
                        .replace('\n', ','))
                .isEqualTo(expected);
    }

    private static String files(String table) {
        return engine.run(
                "SELECT arraySort(groupArray(path)) FROM system.parts WHERE database = 'default' AND table = '" + table
                        + "'");
    }
}

package dev.penstock.server.iceberg;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.penstock.server.testing.Sql;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table with a column of every type that has an Iceberg form, and the two rows that readers must find in it. */
final class EveryType {
    /**
     * Two values in Penstock's SQL.
     *
     * @param json both as readers give them, with apostrophes for quotes
     */
    record Sample(String type, String low, String high, String json) {
        Sample(String type, String low, String high) {
            this(type, low, high, low + ", " + high);
        }

        JsonNode values() {
            return Repl.parse("[" + json.replace('\'', '"') + "]");
        }
    }

    static final List<Sample> BOUNDED = List.of(
            new Sample("Int8", "-128", "127"),
            new Sample("Int16", "-32768", "32767"),
            new Sample("Int32", "-2147483648", "2147483647"),
            new Sample("Int64", "-9223372036854775808", "9223372036854775807"),
            new Sample("UInt8", "0", "255"),
            new Sample("UInt16", "0", "65535"),
            new Sample("UInt32", "0", "4294967295"),
            new Sample("UInt64", "'1'", "'18446744073709551615'"),
            new Sample("Bool", "false", "true"),
            new Sample("Float32", "-1.5", "2.25"),
            new Sample("Float64", "-0.1", "1e300"),
            new Sample("Decimal(9, 2)", "'-9999999.99'", "'0.01'"),
            new Sample("Decimal(18, 4)", "'-0.0001'", "'99999999999999.9999'"),
            new Sample("Decimal(38, 10)", "'-1234567890123456789012345678.0123456789'", "'1.0000000000'"),
            new Sample("String", "''", "'zß€😀'"),
            new Sample("LowCardinality(String)", "'a'", "'b'"),
            new Sample("FixedString(2)", "'ab'", "'cd'"),
            new Sample("Enum8('a' = 5, 'b' = -5)", "'a'", "'b'"),
            new Sample("Enum16('a' = 1000, 'b' = 1)", "'a'", "'b'"),
            new Sample("Date", "'1970-01-01'", "'2149-06-06'"),
            new Sample("Date32", "'1900-01-01'", "'2299-12-31'"),
            new Sample(
                    "DateTime('Asia/Tokyo')",
                    "'1970-01-01 09:00:00'",
                    "'2106-01-01 09:00:00'",
                    "'1970-01-01 00:00:00.000000 UTC', '2106-01-01 00:00:00.000000 UTC'"),
            new Sample(
                    "DateTime64(3, 'UTC')",
                    "'1969-12-31 23:59:59.999'",
                    "'2026-01-02 03:04:05.678'",
                    "'1969-12-31 23:59:59.999000 UTC', '2026-01-02 03:04:05.678000 UTC'"),
            new Sample(
                    "DateTime64(6, 'UTC')",
                    "'1950-01-01 00:00:00.000001'",
                    "'2200-01-01 00:00:00.999999'",
                    "'1950-01-01 00:00:00.000001 UTC', '2200-01-01 00:00:00.999999 UTC'"),
            new Sample("IPv4", "'0.0.0.1'", "'255.255.255.255'", "1, 4294967295"),
            new Sample("IPv6", "'::1'", "'ff00::'", "'AAAAAAAAAAAAAAAAAAAAAQ==', '/wAAAAAAAAAAAAAAAAAAAA=='"),
            new Sample("SimpleAggregateFunction(max, UInt32)", "1", "4294967295"));

    private static final List<Sample> OTHERS = List.of(
            new Sample("UUID", "'00112233-4455-6677-8899-aabbccddeeff'", "'ffeeddcc-bbaa-9988-7766-554433221100'"),
            new Sample("Nullable(UInt64)", "null", "'9223372036854775808'"),
            new Sample("Array(UInt64)", "[]", "[1, 18446744073709551615]", "[], ['1', '18446744073709551615']"),
            new Sample("Array(Array(Nullable(String)))", "[[]]", "[['a', null], []]"),
            new Sample("Map(String, UInt32)", "{}", "{'a': 4294967295, 'b': 1}"),
            new Sample(
                    "Map(UInt8, Array(Date))",
                    "{1: []}",
                    "{255: ['2026-01-02']}",
                    "{'1': []}, {'255': ['2026-01-02']}"),
            new Sample("Tuple(a Int8, b Nullable(String))", "(1, null)", "(-1, 'x')", "[1, null], [-1, 'x']"),
            new Sample("Array(Tuple(UInt16, Bool))", "[]", "[(65535, true)]", "[], [[65535, true]]"));

    private static final List<Sample> ALL =
            Stream.concat(BOUNDED.stream(), OTHERS.stream()).toList();

    private EveryType() {}

    /** The columns are c0, c1 and so on. The rows are in one part, and in the order of c0. */
    static void create(Sql sql, String table, String settings) {
        String columns = IntStream.range(0, ALL.size())
                .mapToObj(column -> "c" + column + " " + ALL.get(column).type())
                .collect(joining(", "));
        sql.run("CREATE TABLE %s (%s) ENGINE = MergeTree ORDER BY c0 SETTINGS %s".formatted(table, columns, settings));
        sql.run("INSERT INTO %s VALUES (%s), (%s)"
                .formatted(
                        table,
                        ALL.stream().map(Sample::low).collect(joining(", ")),
                        ALL.stream().map(Sample::high).collect(joining(", "))));
    }

    static void assertRows(JsonNode rows) {
        assertThat(rows).hasSize(2).allSatisfy(row -> assertThat(row).hasSameSizeAs(ALL));
        for (int column = 0; column < ALL.size(); column++) {
            assertThat(List.of(rows.get(0).get(column), rows.get(1).get(column)))
                    .as(ALL.get(column).type())
                    .containsExactlyElementsOf(ALL.get(column).values());
        }
    }
}

package dev.penstock.internal.table.storage;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.dynamic.JsonBuckets;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DynamicType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.VariantType;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.testing.RandomValues;
import dev.penstock.internal.testing.TestEngine;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Any value of any type, any bytes included, survives insert, a view, merge, restart and output. */
@Tag("slow")
class StoredValuesTest {
    private static final int COLUMNS = 14;
    private static final int ROWS_PER_INSERT = 20;
    private static final int SHREDDED_ROWS = 1000;

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("values.seeds", 6));
    }

    /** With an even seed, one table is written in Iceberg's layout, and the other is changed to it. */
    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void whatGoesInComesOut(long seed, @TempDir Path directory) throws IOException {
        boolean isIceberg = seed % 2 == 0;
        RandomValues random = new RandomValues(seed, isIceberg);
        List<Field> fields = IntStream.range(0, COLUMNS)
                .mapToObj(i -> new Field("c" + i, i == 0 ? UINT64 : random.type(3)))
                .toList();
        String columns =
                fields.stream().map(field -> field.name() + " " + field.type()).collect(joining(", ", "(", ")"));
        List<List<Object>> rows = LongStream.range(0, 3 * ROWS_PER_INSERT)
                .mapToObj(row -> Stream.concat(
                                Stream.of(row), fields.stream().skip(1).map(field -> random.value(field.type())))
                        .toList())
                .toList();
        try (TestEngine engine = new TestEngine(directory)) {
            engine.run(
                    "CREATE TABLE source " + columns
                            + " ENGINE = MergeTree ORDER BY (c1, c2) SETTINGS allow_nullable_key = 1, iceberg = "
                            + isIceberg,
                    "CREATE TABLE copy " + columns + " ENGINE = ReplacingMergeTree PARTITION BY c0 % 2 ORDER BY c0",
                    "CREATE MATERIALIZED VIEW copying TO copy AS SELECT * FROM source WHERE c0 >= 0");
            for (int first = 0; first < rows.size(); first += ROWS_PER_INSERT) {
                String format = first == 0 ? "Values" : "TabSeparated";
                engine.run(("INSERT INTO source FORMAT " + format + "\n"
                                + encode(fields, rows.subList(first, first + ROWS_PER_INSERT), format))
                        .getBytes(ISO_8859_1));
            }
            engine.run(
                    "ALTER TABLE copy MODIFY SETTING iceberg = " + isIceberg,
                    "OPTIMIZE TABLE source FINAL",
                    "OPTIMIZE TABLE copy FINAL");
            engine.restart();

            for (String table : List.of("source", "copy FINAL")) {
                assertThat(new String(
                                engine.run(("SELECT * FROM " + table + " ORDER BY c0").getBytes(UTF_8)), ISO_8859_1))
                        .as(columns)
                        .isEqualTo(encode(fields, rows, "TabSeparated"));
            }
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void anyValueSurvivesInsideDynamicVariantAndJson(long seed, @TempDir Path directory) throws IOException {
        RandomValues random = new RandomValues(seed);
        Type type = random.type(3);
        Type member = new ArrayType(type);
        List<Field> fields = List.of(
                new Field("id", UINT64),
                new Field("value", member),
                new Field("doc", JsonType.JSON),
                new Field("text", STRING));
        List<List<Object>> rows = LongStream.range(0, 2 * ROWS_PER_INSERT)
                .mapToObj(row -> {
                    Object text = random.value(STRING);
                    SortedMap<String, Bytes> paths = new TreeMap<>(Map.of(
                            "a.text",
                            DynamicValues.of(STRING, text),
                            "k" + row + "\1\2\3",
                            DynamicValues.of(INT64, random.value(INT64))));
                    return List.of(row, random.value(member), JsonBuckets.of(paths), text);
                })
                .toList();
        try (TestEngine engine = new TestEngine(directory)) {
            engine.run(
                    "CREATE TABLE source (id UInt64, value " + member + ", doc JSON, text String) ENGINE = Null",
                    "CREATE TABLE copy (id UInt64, d Dynamic, v Variant(UUID, " + member
                            + "), doc JSON) ENGINE = ReplacingMergeTree ORDER BY id",
                    "CREATE MATERIALIZED VIEW copying TO copy AS SELECT id, value AS d, value AS v, doc FROM source");
            for (List<List<Object>> block : Lists.partition(rows, ROWS_PER_INSERT)) {
                engine.run(("INSERT INTO source FORMAT TabSeparated\n" + encode(fields, block, "TabSeparated"))
                        .getBytes(ISO_8859_1));
            }
            engine.run("OPTIMIZE TABLE copy FINAL");
            engine.restart();

            for (String value : List.of("d", "v", "d::" + member)) {
                String query = "SELECT id, " + value + ", doc, doc.a.text.:String FROM copy ORDER BY id";
                assertThat(new String(engine.run(query.getBytes(UTF_8)), ISO_8859_1))
                        .as(query)
                        .isEqualTo(encode(fields, rows, "TabSeparated"));
            }
        }
    }

    /** The parts are large enough to give the paths columns of their own. */
    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void anyValueSurvivesInBinaryFormatsAndShreddedPaths(long seed, @TempDir Path directory) throws IOException {
        RandomValues random = new RandomValues(seed);
        List<Type> types = Stream.of(0, 0, 0, 0, 2).map(random::type).toList();
        Type member = types.get(4).bare();
        List<Field> fields = List.of(
                new Field("id", UINT64),
                new Field("doc", JsonType.JSON),
                new Field("d", DynamicType.DYNAMIC),
                new Field("v", new VariantType(List.of(member, new ArrayType(member)))));
        IntFunction<Bytes> value = i -> DynamicValues.of(types.get(i), random.value(types.get(i)));
        List<List<Object>> rows = IntStream.range(0, 2 * SHREDDED_ROWS)
                .mapToObj(row -> {
                    SortedMap<String, Bytes> paths = new TreeMap<>(Map.of("mixed", value.apply(row % types.size())));
                    IntStream.range(0, types.size()).forEach(i -> paths.put("p" + i, value.apply(i)));
                    paths.values().removeIf(DynamicValues.NULL::equals);
                    return List.<Object>of(
                            (long) row, JsonBuckets.of(paths), value.apply(row % types.size()), value.apply(4));
                })
                .toList();
        try (TestEngine engine = new TestEngine(directory)) {
            engine.run("CREATE TABLE t (id UInt64, doc JSON, d Dynamic, v "
                    + fields.get(3).type() + ") ENGINE = MergeTree ORDER BY id");
            for (int first = 0; first < rows.size(); first += SHREDDED_ROWS) {
                String format = first == 0 ? "RowBinary" : "Native";
                engine.run(("INSERT INTO t FORMAT " + format + "\n"
                                + encode(fields, rows.subList(first, first + SHREDDED_ROWS), format))
                        .getBytes(ISO_8859_1));
            }
            engine.run("OPTIMIZE TABLE t FINAL");
            engine.restart();
            assertThat(new String(
                            engine.run("SELECT * FROM t ORDER BY id FORMAT RowBinary".getBytes(UTF_8)), ISO_8859_1))
                    .as(types.toString())
                    .isEqualTo(encode(fields, rows, "RowBinary"));
        }
    }

    /** A character for each byte. */
    private static String encode(List<Field> fields, List<List<Object>> rows, String format) throws IOException {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        Encoder encoder = Formats.output(format)
                .encoder(fields, QuerySettings.defaults(), output, new SchemaSources(Path.of("format_schemas")));
        encoder.write(Block.ofRows(fields, rows));
        encoder.finish(Duration.ZERO);
        return output.toString(ISO_8859_1);
    }
}

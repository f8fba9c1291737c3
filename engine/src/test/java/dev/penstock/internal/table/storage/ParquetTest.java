package dev.penstock.internal.table.storage;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.dynamic.Shredding;
import dev.penstock.internal.base.layout.IcebergTypes;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.parts.parquet.ParquetReader;
import dev.penstock.internal.parts.parquet.ParquetWriter;
import dev.penstock.internal.parts.parquet.PartFooter;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.BlockSource;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.testing.PlainDuckDb;
import dev.penstock.internal.testing.RandomValues;
import dev.penstock.internal.testing.TestEngine;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.iceberg.IcebergField;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** DuckDB, which shares no code with our writer, and our own reader both give back what was written. */
@Tag("slow")
class ParquetTest {
    private static final int COLUMNS = 8;

    @TempDir
    Path directory;

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("values.seeds", 12));
    }

    /**
     * The blocks have few values, many values, runs and few again, so pages of each encoding share a chunk. Even seeds write
     * Iceberg's layout.
     */
    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void blocksOfAnyTypesComeBack(long seed) throws SQLException {
        boolean isIceberg = seed % 2 == 0;
        RandomValues values = new RandomValues(seed, isIceberg);
        Random random = new Random(seed);
        List<Field> fields = IntStream.range(0, COLUMNS)
                .mapToObj(i -> new Field("c" + i, values.type(i % 3)))
                .toList();
        List<Integer> ids =
                IntStream.range(0, COLUMNS).mapToObj(i -> 1000 - 100 * i).toList();
        Path path = directory.resolve("part.parquet");
        List<List<Object>> expected = new ArrayList<>();
        try (ParquetWriter writer = new ParquetWriter(path, fields)) {
            if (isIceberg) {
                writer.useIcebergLayout(ids);
            }
            for (int distinct : new int[] {3, 700, 1, 40}) {
                Block pool = Block.ofRows(
                        fields,
                        Stream.generate(() -> fields.stream()
                                        .map(field -> values.value(field.type()))
                                        .toList())
                                .limit(distinct)
                                .toList());
                Block block = pool.take(
                        random.ints(700 + random.nextInt(300), 0, distinct).toArray());
                int[] rows =
                        random.ints(random.nextInt(900), 0, block.rowCount()).toArray();
                writer.write(block, rows);
                expected.addAll(rows(block.take(rows)));
            }
            assertThat(writer.finish()).isEqualTo(expected.size());
        }

        assertThat(readBack(path, fields)).as("%s", fields).isEqualTo(expected);
        try (PlanExecutor executor = new PlanExecutor(directory, directory, 1L << 28)) {
            Plan all = scan(path, fields);
            assertThat(rows(executor.collect(all))).as("%s", fields).isEqualTo(expected);
            for (Variable column : all.variables()) {
                assertExtremesAreTrue(executor, all.relation(), column);
            }
        }
        if (isIceberg) {
            assertThat(encodings(path)).doesNotContain("DELTA");
            assertThat(PlainDuckDb.ask("SELECT string_agg(field_id || ' ' || repetition_type) FROM parquet_schema('"
                            + path + "')"))
                    .as("%s", fields)
                    .isEqualTo(IntStream.range(0, COLUMNS)
                            .mapToObj(i -> describe(IcebergTypes.of(fields.get(i), ids.get(i), "")))
                            .collect(joining(",")));
        }
    }

    private static String describe(IcebergField field) {
        return field.id()
                + (field.isRequired() ? " REQUIRED" : " OPTIONAL")
                + field.children().stream().map(child -> "," + describe(child)).collect(joining());
    }

    /** Scattered values would be written as deltas, and the few that follow them through the dictionary. */
    @Test
    void duckDbReadsAChunkWhoseLaterValuesRepeat() throws SQLException {
        List<Field> fields = List.of(new Field("n", IntegerType.INT64.nullable()));
        Random random = new Random(1);
        try (PlanExecutor executor = new PlanExecutor(directory, directory, 1L << 28)) {
            for (int scattered = 1000; scattered <= 2048; scattered += 131) {
                Path path = directory.resolve(scattered + ".parquet");
                List<List<Object>> expected = new ArrayList<>();
                random.longs(scattered).forEach(value -> expected.add(List.of(value)));
                random.longs(8000, 0, 50)
                        .forEach(value -> expected.add(Collections.singletonList(value == 0 ? null : value)));
                try (ParquetWriter writer = new ParquetWriter(path, fields)) {
                    writer.write(Block.ofRows(fields, expected.subList(0, scattered)));
                    writer.write(Block.ofRows(fields, expected.subList(scattered, expected.size())));
                    writer.finish();
                }

                assertThat(rows(executor.collect(scan(path, fields)))).isEqualTo(expected);
                assertThat(encodings(path)).contains("DELTA_BINARY_PACKED").doesNotContain("DICTIONARY");
            }
        }
    }

    /** DuckDB passes over a row group whose statistics leave a value out. */
    private static void assertExtremesAreTrue(PlanExecutor executor, Relation rows, Variable column) {
        if (column.type().bare().isContainer()) {
            return;
        }
        Block some = executor.collect(Plan.of(
                new Relation.Limit(
                        new Relation.Distinct(
                                new Relation.Project(rows, List.of(new Relation.Assignment(column, column)))),
                        0,
                        OptionalLong.of(3)),
                List.of(column)));
        for (List<Object> row : rows(some)) {
            Term equal = Terms.condition(
                    "{0} IS NOT DISTINCT FROM {1}", column, new Term.Constant(column.type(), row.get(0)));
            assertThat(executor.collect(Plan.of(new Relation.Filter(rows, equal), List.of(column)))
                            .rowCount())
                    .as("%s = %s", column.type(), row)
                    .isPositive();
        }
    }

    @Test
    void rowGroupsAndPagesMayEndInsideABlock() {
        List<Field> fields = List.of(
                new Field("n", Parser.type("UInt32")), new Field("tags", Parser.type("Array(Nullable(String))")));
        Block block = Block.ofRows(
                fields,
                LongStream.range(0, 50_000)
                        .mapToObj(n -> List.of(
                                0xFFFFFFFFL - n * n,
                                Collections.nCopies((int) n % 3, n % 5 == 0 ? null : Bytes.of("t" + n / 10))))
                        .toList());
        Path path = directory.resolve("part.parquet");
        try (ParquetWriter writer = new ParquetWriter(path, fields)) {
            IntStream.range(0, 3).forEach(i -> writer.write(block));
            writer.finish();
            assertThat(writer.minMax(0).map(both -> List.of(both.get(0), both.get(1))))
                    .contains(List.of(0xFFFFFFFFL - 49_999L * 49_999, 0xFFFFFFFFL));
        }
        List<List<Object>> expected = Collections.nCopies(3, rows(block)).stream()
                .flatMap(List::stream)
                .toList();

        assertThat(readBack(path, fields).equals(expected)).isTrue();
        try (PlanExecutor executor = new PlanExecutor(directory, directory, 1L << 28)) {
            assertThat(rows(executor.collect(scan(path, fields))).equals(expected))
                    .isTrue();
        }
    }

    @Test
    void largeRowsThatLieTogetherAreSpreadOverPages() {
        List<Field> fields = List.of(new Field("a", Parser.type("Array(Nullable(String))")));
        Bytes large = Bytes.of("x".repeat(100_000));
        Block block = Block.ofRows(
                fields,
                IntStream.range(0, 50_000)
                        .mapToObj(n -> List.of(n < 150 ? List.of(large) : List.of()))
                        .toList());
        Path path = directory.resolve("part.parquet");
        try (ParquetWriter writer = new ParquetWriter(path, fields)) {
            writer.write(block);
            writer.finish();
        }

        assertThat(readBack(path, fields).equals(rows(block))).isTrue();
        try (BlockSource reader = ParquetReader.of(path, fields).orElseThrow()) {
            assertThat(reader.next().orElseThrow().sizeBytes()).isLessThan(3L * ParquetWriter.PAGE_BYTES);
        }
    }

    /** Random numbers are stored nearly as they are, so nothing but a checksum shows that one has changed. */
    @Test
    void aChangedByteIsNeitherQueriedNorMerged() throws IOException {
        try (TestEngine engine = new TestEngine(directory)) {
            engine.run(
                    "CREATE TABLE t (n Float64) ENGINE = MergeTree ORDER BY tuple()",
                    "SYSTEM STOP MERGES t",
                    "INSERT INTO t SELECT cityHash64(number) FROM numbers(300000)");
            Path path = Path.of(engine.run("SELECT path FROM system.parts ORDER BY rows DESC LIMIT 1"));
            byte[] bytes = Files.readAllBytes(path);
            bytes[bytes.length / 3] ^= 1;
            Files.write(path, bytes);

            for (String statement : List.of("SELECT sum(n) FROM t", "OPTIMIZE TABLE t FINAL")) {
                assertThatThrownBy(() -> engine.run("SYSTEM START MERGES t", statement))
                        .isInstanceOfSatisfying(
                                PenstockException.class,
                                e -> assertThat(e.errorCode())
                                        .as(e.getMessage())
                                        .isEqualTo(ErrorCode.CORRUPTED_DATA));
            }
        }
    }

    @Test
    void largeValuesLeaveDuckDbInSlices() {
        String values =
                "SELECT number AS n, repeat(toString(number % 10), if(number < 40, 500000, 3)) AS s, [NULL, s] AS a, (n, s) AS t, map(n, toDecimal128(n, 2)) AS m, toUUID('00000000-0000-4000-8000-000000000001') AS u, n % 2 = 0 ? true : false AS b FROM numbers(3000)";
        String digest = "SELECT sum(cityHash64(n, s, a[1] IS NULL, a[2], t.2, toString(m), u, b)) FROM ";
        try (TestEngine engine = new TestEngine(directory)) {
            engine.run("CREATE TABLE t ENGINE = MergeTree ORDER BY n AS " + values);

            assertThat(engine.run(digest + "t")).isEqualTo(engine.run(digest + "(" + values + ")"));
        }
    }

    private static String encodings(Path path) throws SQLException {
        return PlainDuckDb.ask("SELECT string_agg(encodings) FROM parquet_metadata('" + path + "')");
    }

    private static Plan scan(Path path, List<Field> fields) {
        List<Plan.Output> outputs = fields.stream()
                .map(field -> new Plan.Output(field.name(), Variable.fresh(field.type())))
                .toList();
        Map<Integer, Variable> byIndex = new TreeMap<>();
        outputs.forEach(output -> byIndex.put(byIndex.size(), output.variable()));
        return new Plan(
                new Relation.PartScan(
                        List.of(new Relation.ScannedFile(
                                path,
                                Long.MAX_VALUE,
                                Optional.empty(),
                                PartFooter.read(path, fields).layout(),
                                Shredding.NONE)),
                        fields,
                        byIndex,
                        null),
                outputs);
    }

    private static List<List<Object>> readBack(Path path, List<Field> fields) {
        List<List<Object>> rows = new ArrayList<>();
        try (BlockSource reader = ParquetReader.of(path, fields).orElseThrow()) {
            for (Optional<Block> page = reader.next(); page.isPresent(); page = reader.next()) {
                rows.addAll(rows(page.get()));
            }
        }
        return rows;
    }

    private static List<List<Object>> rows(Block block) {
        return IntStream.range(0, block.rowCount())
                .mapToObj(row -> block.columns().stream()
                        .<Object>map(column -> column.get(row))
                        .toList())
                .toList();
    }
}

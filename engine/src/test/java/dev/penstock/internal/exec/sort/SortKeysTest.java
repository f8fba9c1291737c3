package dev.penstock.internal.exec.sort;

import static dev.penstock.internal.base.type.IntegerType.INT16;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortKeysTest {
    private static final List<Type> TYPES = List.of(UINT8, INT16, INT64, UINT64, SimpleType.STRING);
    private static final List<String> WORDS = List.of("", "a", "ab", "b", "é", "Aa", "BB", "\uffff", "😀");

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void itAgreesWithAPlainStableSort(long seed) {
        Random random = new Random(seed);
        for (int round = 0; round < 60; round++) {
            List<Field> fields = random.ints(random.nextInt(5), 0, TYPES.size())
                    .mapToObj(i -> new Field("", TYPES.get(i)))
                    .toList();
            List<List<Object>> rows = Stream.generate(() -> fields.stream()
                            .map(field -> value(field.type(), random))
                            .toList())
                    .limit(1 + random.nextInt(300))
                    .toList();
            Comparator<Integer> order = Comparator.comparingInt(unused -> 0);
            for (int i = 0; i < fields.size(); i++) {
                int column = i;
                order = order.thenComparing(
                        row -> rows.get(row).get(column),
                        comparator(fields.get(i).type()));
            }

            SortKeys keys = SortKeys.of(
                    Block.ofRows(fields, rows), fields.stream().map(Field::type).toList());

            assertThat(keys.order())
                    .containsExactly(IntStream.range(0, rows.size())
                            .boxed()
                            .sorted(order)
                            .mapToInt(row -> row)
                            .toArray());
        }
    }

    @Test
    void aPartIsInTheOrderThatQueriesGive(@TempDir Path directory) {
        String hash = "cityHash64(number)";
        Map<String, String> keys = Map.of(
                "String", "concat('a long common start ', toString(" + hash + " % 30000))",
                "LowCardinality(String)", "substring(unhex(hex(" + hash + ")), 1, number % 3)",
                "Nullable(Float64)", "[0, 1.5, -1.5, inf, -inf, nan, NULL, -1e-300][number % 8 + 1]",
                "UUID", "toUUID(UUIDNumToString(MD5(toString(number))))",
                "IPv6", "toIPv6(IPv6NumToString(MD5(toString(number))))",
                "Decimal(38, 2)", "toDecimal128(toInt64(" + hash + "), 2) * 1000",
                "Int256", "toInt256(toInt64(" + hash + "))");
        try (TestEngine engine = new TestEngine(directory)) {
            keys.forEach((type, value) -> {
                engine.run(
                        "CREATE OR REPLACE TABLE t (k " + type
                                + ", n UInt64) ENGINE = MergeTree ORDER BY (k, n) SETTINGS allow_nullable_key = 1",
                        "INSERT INTO t SELECT " + value + ", number FROM numbers(40000)");

                assertThat(engine.run("SELECT n FROM t").equals(engine.run("SELECT n FROM t ORDER BY k, n")))
                        .as(type)
                        .isTrue();
            });
        }
    }

    private static Object value(Type type, Random random) {
        if (type instanceof IntegerType integer) {
            return integer.wrap(random.nextBoolean() ? random.nextLong() : random.nextInt(5) - 2);
        }
        return Bytes.of(WORDS.get(random.nextInt(WORDS.size())));
    }

    private static Comparator<Object> comparator(Type type) {
        if (type instanceof IntegerType integer) {
            return Comparator.comparing(value -> integer.numberOf((Long) value));
        }
        return Comparator.comparing(value -> ((Bytes) value).array(), Arrays::compareUnsigned);
    }
}

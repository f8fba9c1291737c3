package dev.penstock.internal.sql.function;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.testing.RandomValues;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DictionaryTest {
    @Test
    void keysOfAnyTypesAreFoundAsInAMap() {
        for (int seed = 0; seed < 300; seed++) {
            RandomValues random = new RandomValues(seed);
            List<Field> keyFields = IntStream.range(0, 1 + seed % 3 / 2)
                    .mapToObj(i -> new Field("k" + i, random.type(1)))
                    .toList();
            List<List<Object>> keys = Stream.generate(() -> keyFields.stream()
                            .map(field -> random.value(field.type()))
                            .toList())
                    .limit(200)
                    .toList();

            check("seed " + seed, keyFields, keys.subList(0, seed % 100), keys, seed % 2 == 0);
        }
    }

    @Test
    void keysOutsideADenseRangeAreAbsent() {
        List<List<Object>> wanted = LongStream.of(Long.MIN_VALUE, -3, -2, -1, 0, 1, 2, 1L << 32, Long.MAX_VALUE)
                .mapToObj(List::<Object>of)
                .toList();

        check("dense", List.of(new Field("k", INT64)), List.of(List.of(-2L), List.of(1L)), wanted, false);
    }

    @Test
    void rangesAreFoundAsInAScan() {
        List<Field> fields = Stream.of("k", "a", "b", "row")
                .map(name -> new Field(name, INT64))
                .toList();
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            List<List<Long>> rows = LongStream.range(0, seed % 40)
                    .mapToObj(row -> List.of(random.nextLong(3), random.nextLong(-9, 9), random.nextLong(-9, 9), row))
                    .toList();
            List<List<Long>> wanted = LongStream.range(0, 80)
                    .mapToObj(i -> List.of(i % 4, i / 4 - 10))
                    .toList();
            boolean least = seed % 2 == 0;
            Comparator<List<Long>> order =
                    Comparator.<List<Long>, Long>comparing(row -> row.get(1)).thenComparing(row -> row.get(2));
            Dictionary dictionary = new Dictionary(
                    new DictionaryStructure(
                            fields,
                            1,
                            least
                                    ? DictionaryStructure.Matching.LEAST_RANGE
                                    : DictionaryStructure.Matching.GREATEST_RANGE,
                            Optional.empty()),
                    List.of(0L, 0L, 0L, -1L),
                    Block.ofRows(fields, rows));

            assertThat(values(dictionary.get(
                            3,
                            dictionary.find(
                                    Block.ofRows(fields.subList(0, 2), wanted).columns()))))
                    .as("seed " + seed)
                    .isEqualTo(wanted.stream()
                            .map(key -> rows.stream()
                                    .filter(row -> row.get(0).equals(key.get(0))
                                            && row.get(1) <= key.get(1)
                                            && key.get(1) <= row.get(2))
                                    .min(least ? order : order.reversed())
                                    .map(row -> row.get(3))
                                    .orElse(-1L))
                            .toList());
        }
    }

    @Test
    void networksAreFoundAsInAScan() {
        record Network(long host, int freeBits, long row) {}
        List<Field> fields = List.of(new Field("prefix", SimpleType.STRING), new Field("row", INT64));
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            List<Network> networks = LongStream.range(0, seed % 40)
                    .mapToObj(row -> new Network(random.nextLong(256), random.nextInt(9), row))
                    .toList();
            Dictionary dictionary = new Dictionary(
                    new DictionaryStructure(fields, 1, DictionaryStructure.Matching.LONGEST_PREFIX, Optional.empty()),
                    List.of(Bytes.EMPTY, -1L),
                    Block.ofRows(
                            fields,
                            networks.stream()
                                    .map(each -> List.<Object>of(
                                            Bytes.of("0.0.0." + each.host() + "/" + (32 - each.freeBits())),
                                            each.row()))
                                    .toList()));

            assertThat(values(dictionary.get(1, dictionary.find(List.of(LongColumn.of(260, i -> i))))))
                    .as("seed " + seed)
                    .isEqualTo(LongStream.range(0, 260)
                            .mapToObj(address -> networks.stream()
                                    .filter(each -> each.host() >> each.freeBits() == address >> each.freeBits())
                                    .min(Comparator.comparingInt(Network::freeBits))
                                    .map(Network::row)
                                    .orElse(-1L))
                            .toList());
        }
    }

    /** The attribute is the number of the row, and -1 by default. */
    private static void check(
            String label,
            List<Field> keyFields,
            List<List<Object>> stored,
            List<List<Object>> wanted,
            boolean lastWins) {
        List<Field> fields = with(keyFields, new Field("row", INT64));
        Map<List<Object>, Long> expected = new LinkedHashMap<>();
        List<List<Object>> rows = new ArrayList<>();
        for (List<Object> key : stored) {
            expected.merge(key, (long) rows.size(), (first, last) -> lastWins ? last : first);
            rows.add(with(key, (long) rows.size()));
        }
        List<Object> defaults = with(
                keyFields.stream().map(field -> DefaultValues.of(field.type())).toList(), -1L);

        Dictionary dictionary = new Dictionary(
                new DictionaryStructure(
                        fields,
                        keyFields.size(),
                        lastWins ? DictionaryStructure.Matching.LAST_ROW : DictionaryStructure.Matching.FIRST_ROW,
                        Optional.empty()),
                defaults,
                Block.ofRows(fields, rows));

        Column found = dictionary.get(
                keyFields.size(),
                dictionary.find(Block.ofRows(keyFields, wanted).columns()));
        assertThat(values(found))
                .as(label)
                .isEqualTo(wanted.stream()
                        .map(key -> expected.getOrDefault(key, -1L))
                        .toList());
        assertThat(values(dictionary.rows().column(keyFields.size())))
                .as(label)
                .isEqualTo(List.copyOf(expected.values()));
    }

    private static List<Object> values(Column column) {
        return IntStream.range(0, column.size()).mapToObj(column::get).toList();
    }

    private static <T> List<T> with(List<T> list, T last) {
        return Stream.concat(list.stream(), Stream.of(last)).toList();
    }
}

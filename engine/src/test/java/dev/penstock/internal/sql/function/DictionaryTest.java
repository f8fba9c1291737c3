package dev.penstock.internal.sql.function;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.testing.RandomValues;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

        Dictionary dictionary =
                new Dictionary(fields, keyFields.size(), defaults, Block.ofRows(fields, rows), lastWins);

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

package dev.penstock.internal.parts.parquet.encoding;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.EnumType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Converts between the numbers of an enum and its names, which are what Iceberg's layout stores. */
final class EnumNames {
    private final List<EnumType.Element> elements;
    /** Those of the elements, in their order, as the file has them. */
    private final BytesColumn names;

    EnumNames(EnumType type) {
        elements = type.elements();
        BytesColumn given = BytesColumn.of(
                elements.size(),
                (row, name) -> name.write(Bytes.of(elements.get(row).name())));
        names = InvalidUtf8Escapes.escape(given, 0, given.size());
    }

    /** Each number must be that of an element. */
    BytesColumn names(LongColumn numbers) {
        int[] values = elements.stream().mapToInt(EnumType.Element::value).toArray();
        int[] places = new int[numbers.size()];
        Arrays.setAll(places, row -> Arrays.binarySearch(values, (int) numbers.getLong(row)));
        return names.take(places);
    }

    LongColumn numbers(BytesColumn stored) {
        Map<Bytes, Integer> values = new HashMap<>();
        for (int i = 0; i < elements.size(); i++) {
            values.put(names.get(i), elements.get(i).value());
        }
        return LongColumn.of(stored.size(), row -> requireNonNull(values.get(stored.get(row))));
    }

    /**
     * Takes pairs of a least and a greatest name. Names and numbers are in different orders, so for each pair it gives the least
     * and the greatest number of all the names between the two.
     */
    LongColumn bounds(BytesColumn pairs) {
        LongColumn bounds = new LongColumn();
        for (int pair = 0; pair < pairs.size(); pair += 2) {
            byte[] least = pairs.get(pair).array();
            byte[] greatest = pairs.get(pair + 1).array();
            IntSummaryStatistics between = IntStream.range(0, elements.size())
                    .filter(i -> compare(i, least) >= 0 && compare(i, greatest) <= 0)
                    .map(i -> elements.get(i).value())
                    .summaryStatistics();
            bounds.add(between.getMin());
            bounds.add(between.getMax());
        }
        return bounds;
    }

    private int compare(int element, byte[] name) {
        return Arrays.compareUnsigned(names.data(), names.start(element), names.end(element), name, 0, name.length);
    }
}

package dev.penstock.internal.sql.aggregate;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows;
import dev.penstock.internal.sql.aggregate.term.ListTerms;
import dev.penstock.internal.sql.plan.AggregateKernel;
import dev.penstock.internal.sql.plan.Term;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Adds up integers by key, for {@code sumMap} and {@code sumForEach}. It takes arrays of entries, whose values are an integer
 * or a tuple of them, and gives one such array with sums of 64 bits. Unlike SQL, it holds each key only once.
 */
final class KeyedSumKernel implements AggregateKernel<KeyedSumKernel.Sums> {
    /** A map's entry, a boxed key and the header of an array. */
    private static final int ENTRY_BYTES = 96;

    static final class Sums {
        private final Map<Object, long[]> byKey = new HashMap<>();
        private long sizeBytes;

        private long[] of(Object key, int count) {
            long[] sums = byKey.get(key);
            if (sums == null) {
                sums = new long[count];
                byKey.put(key, sums);
                sizeBytes += ENTRY_BYTES + (long) Long.BYTES * count + (key instanceof Bytes text ? text.length() : 0);
            }
            return sums;
        }
    }

    private KeyedSumKernel() {}

    /**
     * The sums of the entries of all rows, in the order of their keys.
     *
     * @param inSql the same sums, which serve for other types
     */
    static Term sums(AggregatedRows rows, Term entries, Term inSql) {
        List<Type> entry = ((TupleType) ListTerms.elementType(entries)).elements();
        Type key = entry.get(0).withoutLowCardinality();
        List<Type> values = entry.get(1) instanceof TupleType tuple ? tuple.elements() : List.of(entry.get(1));
        boolean fits = (key.isInteger() || key.isText() || key.isDate() || key.isDateTime())
                && values.stream().allMatch(Type::isInteger);
        return fits
                ? ListTerms.sortedBy(rows.aggregate(inSql.type(), new KeyedSumKernel(), entries), ListTerms::key)
                : inSql;
    }

    @Override
    public Sums newState() {
        return new Sums();
    }

    @Override
    public Rows<Sums> read(Column values) {
        ArrayColumn arrays = (ArrayColumn) values;
        Column keys = keysOf(arrays);
        LongColumn[] addends = numbersOf(arrays);
        return (state, from, to) -> {
            for (int entry = arrays.start(from); entry < arrays.start(to); entry++) {
                long[] sums = state.of(requireNonNull(keys.get(entry)), addends.length);
                for (int i = 0; i < addends.length; i++) {
                    sums[i] += addends[i].getLong(entry);
                }
            }
        };
    }

    private static Column keysOf(ArrayColumn arrays) {
        return ((TupleColumn) arrays.elements()).elements().get(0);
    }

    private static LongColumn[] numbersOf(ArrayColumn arrays) {
        Column values = ((TupleColumn) arrays.elements()).elements().get(1);
        return (values instanceof TupleColumn tuple ? tuple.elements() : List.of(values)).toArray(LongColumn[]::new);
    }

    @Override
    public void merge(Sums state, Sums other) {
        other.byKey.forEach((key, addends) -> {
            long[] sums = state.of(key, addends.length);
            Arrays.setAll(sums, i -> sums[i] + addends[i]);
        });
    }

    @Override
    public long sizeBytes(Sums state) {
        return state.sizeBytes;
    }

    @Override
    public void finish(Sums state, Column results) {
        ArrayColumn arrays = (ArrayColumn) results;
        LongColumn[] numbers = numbersOf(arrays);
        state.byKey.forEach((key, sums) -> {
            keysOf(arrays).append(key);
            for (int i = 0; i < sums.length; i++) {
                numbers[i].add(sums[i]);
            }
        });
        arrays.endValue();
    }

    @Override
    public boolean isOrderSensitive() {
        return false;
    }
}

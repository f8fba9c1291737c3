package dev.penstock.internal.sql.plan;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.dynamic.DynamicOrder;
import dev.penstock.internal.base.type.DynamicType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Where ClickHouse orders values differently from DuckDB. */
public final class SortOrders {
    private SortOrders() {}

    /** A term that DuckDB orders as ClickHouse orders the given one. A UUID goes by its second half first. */
    public static Term key(Term term) {
        if (term.type().isDynamic()) {
            return Terms.kernel(SimpleType.STRING.nullable(), SortOrders::dynamicKeys, term);
        }
        if (term.type() instanceof JsonType json) {
            return Terms.java(SimpleType.STRING, values -> DynamicOrder.key(json, values[0]), term);
        }
        return term.type().bare() == SimpleType.UUID
                ? Terms.kernel(
                        term.type().withoutLowCardinality(),
                        input -> input.bits128(0).withHalvesSwapped(),
                        term)
                : term;
    }

    /**
     * As {@link #key}, but a tuple of integers, dates and times that have at most 64 bits together becomes one Int64. DuckDB
     * compares that about three times as fast.
     */
    public static Term packedKey(Term term) {
        if (!(term.type() instanceof TupleType tuple)) {
            return key(term);
        }
        List<IntegerType> fields = tuple.elements().stream()
                .flatMap(element -> storage(element).stream())
                .toList();
        if (fields.isEmpty()
                || fields.size() < tuple.elements().size()
                || fields.stream().mapToInt(IntegerType::bits).sum() > Long.SIZE) {
            return term;
        }
        return Terms.kernel(IntegerType.INT64, input -> packed(fields, (TupleColumn) input.column(0)), term);
    }

    private static Column dynamicKeys(KernelInput input) {
        BytesColumn values = input.strings(0);
        Column keys = input.newNullableResult();
        for (int row = 0; row < values.size(); row++) {
            keys.append(values.length(row) == 0 ? null : DynamicOrder.key(DynamicType.DYNAMIC, values.get(row)));
        }
        return keys;
    }

    private static Optional<IntegerType> storage(Type type) {
        return switch (type.kind()) {
            case BOOL, INTEGER -> Optional.of(IntegerType.of(type));
            case DATE -> Optional.of(IntegerType.UINT16);
            case DATE32 -> Optional.of(IntegerType.INT32);
            case DATE_TIME, IPV4 -> Optional.of(IntegerType.UINT32);
            default -> Optional.empty();
        };
    }

    private static LongColumn packed(List<IntegerType> fields, TupleColumn tuples) {
        long[] keys = new long[tuples.size()];
        Arrays.fill(keys, Long.MIN_VALUE);
        int shift = Long.SIZE;
        for (int i = 0; i < fields.size(); i++) {
            LongColumn values = (LongColumn) tuples.elements().get(i);
            long least = fields.get(i).minimum().longValue();
            shift -= fields.get(i).bits();
            for (int row = 0; row < keys.length; row++) {
                keys[row] += (values.getLong(row) - least) << shift;
            }
        }
        return new LongColumn(keys);
    }
}

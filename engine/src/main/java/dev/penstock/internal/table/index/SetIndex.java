package dev.penstock.internal.table.index;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.ValueOrder;
import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.ScanCondition.Test;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** The distinct values of each row group that has few. */
record SetIndex(int mostValues) implements IndexType {
    private static final int MOST_VALUES = 10_000;
    private static final int MOST_BYTES = 128 << 10;
    private static final int GRANULES_IN_ROW_GROUP = 15;

    /** @param declared the most values in one of ClickHouse's granules of 8,192 rows, or 0 for no limit */
    static SetIndex forGranulesOf(long declared) {
        return new SetIndex(
                declared <= 0 || declared > MOST_VALUES
                        ? MOST_VALUES
                        : (int) Math.min(MOST_VALUES, declared * GRANULES_IN_ROW_GROUP));
    }

    @Override
    public String layout() {
        return "set of " + mostValues;
    }

    @Override
    public boolean supports(Type type) {
        return ValueOrder.supports(type);
    }

    @Override
    public boolean answers(Test test, boolean isOfSubjectItself) {
        return true;
    }

    @Override
    public Probe probe(Type type, Test test, UnaryOperator<ValueRange> bounds) {
        return pieces -> StoredValueList.read(pieces.get(0), type)
                .map(set -> (set.hasNulls() && test.mayPassIn(ValueRange.ONLY_NULLS))
                        || set.values().stream().anyMatch(value -> test.mayPassIn(bounds.apply(ValueRange.of(value)))))
                .orElse(true);
    }

    @Override
    public Builder builder(Type type) {
        return new DistinctValues();
    }

    private final class DistinctValues implements Builder {
        private final IndexValueHasher hasher = IndexValueHasher.unpredictable();
        private final HashSet64 seen = new HashSet64();
        private final List<Object> distinct = new ArrayList<>();
        private long sizeBytes;
        private boolean hasNulls;

        @Override
        public void add(Column values, int[] rows, boolean nulls) {
            hasNulls |= nulls;
            for (int i = 0; i < rows.length && fits(); i++) {
                if (seen.add(hasher.ofBits(values, rows[i]))) {
                    Object value = requireNonNull(values.get(rows[i]));
                    distinct.add(value);
                    sizeBytes += Long.BYTES + (value instanceof Bytes text ? text.length() : 0);
                }
            }
        }

        private boolean fits() {
            return distinct.size() <= mostValues && sizeBytes <= MOST_BYTES;
        }

        @Override
        public List<byte[]> finish() {
            List<byte[]> pieces = fits() ? List.of(new StoredValueList(distinct, hasNulls).toBytes()) : List.of();
            seen.clear();
            distinct.clear();
            sizeBytes = 0;
            hasNulls = false;
            return pieces;
        }
    }
}

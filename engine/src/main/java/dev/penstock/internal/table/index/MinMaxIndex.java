package dev.penstock.internal.table.index;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.ValueOrder;
import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.ScanCondition.Test;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;

/** The least and the greatest value of each row group. */
record MinMaxIndex() implements IndexType {
    private static final int MOST_BYTES = 1024;

    @Override
    public String layout() {
        return "minmax";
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
                .map(both -> both.values().isEmpty()
                        ? ValueRange.ONLY_NULLS
                        : ValueRange.between(both.values().get(0), both.values().get(1))
                                .withNulls(both.hasNulls()))
                .map(range -> test.mayPassIn(bounds.apply(range)))
                .orElse(true);
    }

    @Override
    public Builder builder(Type type) {
        return new Extremes(type);
    }

    private static final class Extremes implements Builder {
        private final Type type;

        /** The least and the greatest of each batch of rows. */
        private final List<Object> candidates = new ArrayList<>();

        private boolean hasNulls;
        private boolean hasNan;

        Extremes(Type type) {
            this.type = type;
        }

        @Override
        public void add(Column values, int[] rows, boolean nulls) {
            hasNulls |= nulls;
            hasNan |= values instanceof DoubleColumn floats
                    && Arrays.stream(rows).anyMatch(row -> Double.isNaN(floats.getDouble(row)));
            if (rows.length == 0 || hasNan) {
                return;
            }
            int least = rows[0];
            int greatest = rows[0];
            for (int row : rows) {
                if (ValueOrder.compareRows(type, values, row, greatest) > 0) {
                    greatest = row;
                } else if (ValueOrder.compareRows(type, values, row, least) < 0) {
                    least = row;
                }
            }
            candidates.add(requireNonNull(values.get(least)));
            candidates.add(requireNonNull(values.get(greatest)));
        }

        @Override
        public List<byte[]> finish() {
            Comparator<Object> order = (left, right) -> ValueOrder.compare(type, left, right);
            List<Object> both = candidates.isEmpty()
                    ? List.of()
                    : List.of(Collections.min(candidates, order), Collections.max(candidates, order));
            byte[] piece = new StoredValueList(both, hasNulls).toBytes();
            boolean isBounded = !hasNan && piece.length <= MOST_BYTES;
            candidates.clear();
            hasNulls = false;
            hasNan = false;
            return isBounded ? List.of(piece) : List.of();
        }
    }
}

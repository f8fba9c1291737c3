package dev.penstock.internal.sql.aggregate.sequence;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.column.ValueOrder;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Folds an array of the states of {@code deltaSum} or {@code deltaSumTimestamp} into one. A state has the sum of the
 * increases, the first and the last value, each with its time if there are times, and whether it has a row.
 *
 * @param timeType null if the states follow each other in the order of the array
 */
public record DeltaSumKernel(Type valueType, @Nullable Type timeType) implements ColumnKernel {
    private static final int SUM = 0;
    private static final int FIRST = 1;
    private static final int FIRST_TIME = 2;
    private static final int LAST_TIME = 4;

    @Override
    public Column compute(KernelInput input) {
        ArrayColumn groups = input.arrays(0);
        List<Column> fields = ((TupleColumn) groups.elements()).elements();
        LongColumn seen = (LongColumn) fields.get(fields.size() - 1);
        Column results = input.newResult();
        for (int group = 0; group < input.rowCount(); group++) {
            int[] states = inOrder(
                    IntStream.range(groups.start(group), groups.end(group)).filter(state -> seen.getLong(state) != 0),
                    fields);
            results.append(states.length == 0 ? DefaultValues.of(input.resultType()) : fold(states, fields));
        }
        return results;
    }

    private int[] inOrder(IntStream states, List<Column> fields) {
        Type type = timeType;
        if (type == null) {
            return states.toArray();
        }
        Comparator<Integer> byStart =
                (left, right) -> ValueOrder.compareRows(type, fields.get(FIRST_TIME), left, right);
        return states.boxed()
                .sorted(byStart.thenComparing(
                        (left, right) -> ValueOrder.compareRows(type, fields.get(LAST_TIME), left, right)))
                .mapToInt(state -> state)
                .toArray();
    }

    /** Of a state that overlaps the earlier ones in time, only the rise of its last value beyond theirs counts. */
    private List<Object> fold(int[] states, List<Column> fields) {
        Column firsts = fields.get(FIRST);
        Column lasts = fields.get(timeType == null ? FIRST + 1 : LAST_TIME - 1);
        int latest = states[0];
        Object sum = get(fields.get(SUM), latest);
        for (int i = 1; i < states.length; i++) {
            int state = states[i];
            if (!startsBeforeEnd(fields, state, latest)) {
                sum = plus(plus(sum, rise(get(lasts, latest), get(firsts, state))), get(fields.get(SUM), state));
                latest = state;
            } else if (ValueOrder.compareRows(requireNonNull(timeType), fields.get(LAST_TIME), state, latest) > 0) {
                sum = plus(sum, rise(get(lasts, latest), get(lasts, state)));
                latest = state;
            }
        }
        return timeType == null
                ? List.of(sum, get(firsts, states[0]), get(lasts, latest), 1L)
                : List.of(
                        sum,
                        get(firsts, states[0]),
                        get(fields.get(FIRST_TIME), states[0]),
                        get(lasts, latest),
                        get(fields.get(LAST_TIME), latest),
                        1L);
    }

    private boolean startsBeforeEnd(List<Column> fields, int state, int earlier) {
        return timeType != null
                && ValueOrder.compare(timeType, get(fields.get(FIRST_TIME), state), get(fields.get(LAST_TIME), earlier))
                        < 0;
    }

    private static Object get(Column column, int row) {
        return requireNonNull(column.get(row));
    }

    private Object rise(Object from, Object to) {
        if (from instanceof Double start) {
            return (Double) to > start ? (Double) to - start : 0.0;
        }
        return ValueOrder.compare(valueType, to, from) > 0 ? (Long) to - (Long) from : 0L;
    }

    /** The sum has the type of the values, and wraps or rounds as that does. */
    private Object plus(Object sum, Object addend) {
        if (sum instanceof Double number) {
            double exact = number + (Double) addend;
            return valueType == FLOAT32 ? (double) (float) exact : exact;
        }
        return IntegerType.of(valueType).wrap((Long) sum + (Long) addend);
    }
}

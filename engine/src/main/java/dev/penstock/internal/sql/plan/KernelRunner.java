package dev.penstock.internal.sql.plan;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs kernels. It deals with constants and NULLs, so that the kernels need not. */
public final class KernelRunner {
    private KernelRunner() {}

    /**
     * A row is NULL where one of its arguments is. The result is a {@link NullableColumn} only if a row is NULL, whatever
     * the type of the call.
     *
     * @param arguments a column for each operand that is not a {@link Constant}
     */
    public static Column compute(KernelCall call, List<Column> arguments, int rowCount) {
        BitSet present = new BitSet();
        present.set(0, rowCount);
        @Nullable Column[] columns = new Column[call.operands().size()];
        Iterator<Column> given = arguments.iterator();
        for (int i = 0; i < columns.length; i++) {
            if (!(call.operands().get(i) instanceof Constant constant)) {
                Column column = given.next();
                if (column instanceof NullableColumn nullable) {
                    present.andNot(nullable.nulls());
                }
                columns[i] = NullableColumn.valuesOf(column);
            } else if (constant.value() == null) {
                present.clear();
            }
        }
        KernelInput input = new KernelInput(call, columns, rowCount);
        if (present.cardinality() == rowCount) {
            return run(call, input);
        }
        return NullableColumn.spread(
                call.type(), run(call, input.take(present.stream().toArray())), present, rowCount);
    }

    /** The boxed value of a call whose operands are all constants. */
    public static @Nullable Object evaluate(KernelCall call) {
        return compute(call, List.of(), 1).get(0);
    }

    private static Column run(KernelCall call, KernelInput input) {
        if (input.rowCount() == 0) {
            return input.newResult();
        }
        Column result = call.kernel().compute(input);
        if (result.size() != input.rowCount()) {
            throw new IllegalStateException("A kernel gave " + result.size() + " rows for " + input.rowCount());
        }
        return KernelResultFitter.fitted(
                call.type(),
                result instanceof NullableColumn nullable && nullable.nulls().isEmpty() ? nullable.values() : result);
    }
}

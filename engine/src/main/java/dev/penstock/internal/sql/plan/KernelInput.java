package dev.penstock.internal.sql.plan;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of a {@link ColumnKernel} for some rows, which the kernel must not change. Rows in which an argument is
 * NULL have been taken out, so no argument is a {@link NullableColumn}, though the elements of a container can be.
 */
public final class KernelInput {
    private final KernelCall call;
    /** A constant has no column until the kernel asks for one. */
    private final @Nullable Column[] columns;

    private final int rowCount;

    KernelInput(KernelCall call, @Nullable Column[] columns, int rowCount) {
        this.call = call;
        this.columns = columns;
        this.rowCount = rowCount;
    }

    /** At least one. */
    public int rowCount() {
        return rowCount;
    }

    public int argumentCount() {
        return columns.length;
    }

    public Type type(int argument) {
        return Types.valueType(call.operands().get(argument).type());
    }

    public Type resultType() {
        return Types.valueType(call.type());
    }

    /** A constant is repeated for each row. A kernel with a large constant should take it when it is bound instead. */
    public Column column(int argument) {
        Column column = columns[argument];
        if (column == null) {
            column = repeated(type(argument), get(argument, 0));
            columns[argument] = column;
        }
        return column;
    }

    private Column repeated(Type type, Object value) {
        if (value instanceof Long number) {
            long[] values = new long[rowCount];
            Arrays.fill(values, number);
            return new LongColumn(values);
        }
        if (value instanceof Bytes text) {
            byte[] data = Arrays.copyOf(text.array(), Math.multiplyExact(text.length(), rowCount));
            for (long filled = text.length(); filled < data.length; filled *= 2) {
                System.arraycopy(data, 0, data, (int) filled, (int) Math.min(filled, data.length - filled));
            }
            return BytesColumn.ofWidth(data, text.length(), rowCount);
        }
        Column single = Column.of(type);
        single.append(value);
        return single.take(new int[rowCount]);
    }

    public List<Column> columns() {
        return IntStream.range(0, columns.length).mapToObj(this::column).toList();
    }

    public LongColumn longs(int argument) {
        return (LongColumn) column(argument);
    }

    public DoubleColumn doubles(int argument) {
        return (DoubleColumn) column(argument);
    }

    public Bits128Column bits128(int argument) {
        return (Bits128Column) column(argument);
    }

    public BytesColumn strings(int argument) {
        return (BytesColumn) column(argument);
    }

    public ArrayColumn arrays(int argument) {
        return (ArrayColumn) column(argument);
    }

    /** One value, boxed as {@link Column} describes. */
    public Object get(int argument, int row) {
        return requireNonNull(
                call.operands().get(argument) instanceof Constant constant
                        ? constant.value()
                        : column(argument).get(row));
    }

    /** An empty column for results that are never NULL. */
    public Column newResult() {
        return Column.of(resultType());
    }

    public NullableColumn newNullableResult() {
        return NullableColumn.of(resultType());
    }

    /** The given rows only. */
    KernelInput take(int[] rows) {
        @Nullable Column[] taken = new Column[columns.length];
        for (int i = 0; i < taken.length; i++) {
            Column column = columns[i];
            taken[i] = column == null ? null : column.take(rows);
        }
        return new KernelInput(call, taken, rows.length);
    }
}

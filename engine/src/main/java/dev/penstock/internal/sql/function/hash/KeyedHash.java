package dev.penstock.internal.sql.function.hash;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import java.util.List;
import java.util.stream.IntStream;

/** A hash whose first argument is a key of two words. Neighbouring rows that have the same key are hashed together. */
interface KeyedHash extends ColumnKernel {
    ValueHash withKey(long first, long second);

    @Override
    default Column compute(KernelInput input) {
        List<Column> key = ((TupleColumn) input.column(0)).elements();
        LongColumn firsts = (LongColumn) key.get(0);
        LongColumn seconds = (LongColumn) key.get(1);
        List<Type> types =
                IntStream.range(1, input.argumentCount()).mapToObj(input::type).toList();
        List<Column> values = input.columns().subList(1, input.argumentCount());
        Column hashes = input.newResult();
        for (int from = 0, to = 0; from < input.rowCount(); from = to) {
            long first = firsts.getLong(from);
            long second = seconds.getLong(from);
            while (to < input.rowCount() && firsts.getLong(to) == first && seconds.getLong(to) == second) {
                to++;
            }
            Block rows = new Block(values, input.rowCount());
            if (to - from < input.rowCount()) {
                rows = rows.take(IntStream.range(from, to).toArray());
            }
            hashes.addAll(withKey(first, second).keyed().hash(types, rows.columns(), to - from), 0, to - from);
        }
        return hashes;
    }
}

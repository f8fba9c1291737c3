package dev.penstock.internal.sql.function.json;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import java.util.List;

/** Tells whether all the buckets of a document are empty. */
record EmptyDocumentKernel() implements ColumnKernel {
    @Override
    public Column compute(KernelInput input) {
        List<Column> buckets = ((TupleColumn) input.column(0)).elements();
        return LongColumn.of(input.rowCount(), row -> {
            for (Column bucket : buckets) {
                if (((BytesColumn) bucket).length(row) > 0) {
                    return 0;
                }
            }
            return 1;
        });
    }
}

package dev.penstock.internal.exec.compute;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.plan.KernelRunner;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import java.util.IdentityHashMap;
import java.util.List;

/** A term in the form that Java computes: kernels over the columns of a block. */
sealed interface ColumnExpression {
    Type type();

    /** Whether an input can be NULL, which makes the value NULL even if the type hides that. */
    boolean readsNulls();

    /** The values for the rows of a batch. Callers go through {@link Batch#valuesOf}. */
    Column compute(Batch batch);

    /** A range of the block's rows. It computes each expression only once. */
    final class Batch {
        private final IdentityHashMap<ColumnExpression, Column> computed = new IdentityHashMap<>();
        private final int from;
        private final int to;
        private long sizeBytes;

        Batch(int from, int to) {
            this.from = from;
            this.to = to;
        }

        Column valuesOf(ColumnExpression expression) {
            Column values = computed.get(expression);
            if (values == null) {
                values = expression.compute(this);
                computed.put(expression, values);
                sizeBytes += values.sizeBytes();
            }
            return values;
        }

        long sizeBytes() {
            return sizeBytes;
        }
    }

    record Input(Type type, Column column) implements ColumnExpression {
        @Override
        public boolean readsNulls() {
            return column instanceof NullableColumn;
        }

        @Override
        public Column compute(Batch batch) {
            Column range = readsNulls() ? NullableColumn.of(type) : Column.of(Types.valueType(type));
            range.addAll(column, batch.from, batch.to);
            return range;
        }
    }

    /** A kernel, with an argument for each of its operands that is not a {@link Constant}. */
    record Application(KernelCall call, List<ColumnExpression> arguments, boolean readsNulls)
            implements ColumnExpression {
        static Application of(KernelCall call, List<ColumnExpression> arguments) {
            return new Application(
                    call,
                    arguments,
                    call.operands().stream().anyMatch(operand -> Types.storesNulls(operand.type()))
                            || arguments.stream()
                                    .anyMatch(argument -> argument.readsNulls() || Types.storesNulls(argument.type())));
        }

        @Override
        public Type type() {
            return call.type();
        }

        @Override
        public Column compute(Batch batch) {
            return KernelRunner.compute(
                    call, arguments.stream().map(batch::valuesOf).toList(), batch.to - batch.from);
        }
    }
}

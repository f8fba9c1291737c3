package dev.penstock.internal.table.index;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.parquet.RowGroupIndexer;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.RowExpression.Apply;
import dev.penstock.internal.sql.plan.RowExpression.Element;
import dev.penstock.internal.sql.plan.RowExpression.Input;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.definition.PartSchema;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Builds a table's skip indexes for one new part. */
public final class PartIndexer implements RowGroupIndexer {
    private final PartSchema schema;
    private final BiFunction<Expression, Block, Column> evaluator;
    private final Map<String, OpenIndex> indexes = new TreeMap<>();

    /** The evaluator computes an expression for a block of the table's stored columns */
    public PartIndexer(Table table, AnalysisContext context, BiFunction<Expression, Block, Column> evaluator) {
        this.schema = PartSchema.of(table, table.schemas().version());
        this.evaluator = evaluator;
        TableIndex.allOf(table, context)
                .forEach(index -> indexes.put(index.key(schema).orElseThrow(), new OpenIndex(index)));
    }

    @Override
    public void begin(Block block) {
        indexes.values().forEach(index -> index.begin(block));
    }

    @Override
    public void add(int[] rows) {
        indexes.values().forEach(index -> index.add(rows));
    }

    @Override
    public Map<String, List<byte[]>> finishRowGroup() {
        Map<String, List<byte[]>> pieces = new TreeMap<>();
        indexes.forEach((key, index) -> pieces.put(key, index.finish()));
        return pieces;
    }

    private final class OpenIndex {
        private final TableIndex index;
        private final IndexType.Builder builder;

        /** The arrays whose elements are the values, if the index is over arrays or maps. */
        private @Nullable ArrayColumn arrays;

        private @Nullable Column values;
        private boolean lacksRows;

        OpenIndex(TableIndex index) {
            this.index = index;
            this.builder = index.type().builder(index.subject().type());
        }

        /** An expression that fails for some row must not fail the insert, or every later merge. Its row groups get no index. */
        void begin(Block block) {
            try {
                compute(block);
            } catch (DataException e) {
                values = null;
            }
        }

        private void compute(Block block) {
            if (!(index.subject() instanceof Element element)) {
                values = column(index.subject(), block);
                return;
            }
            boolean isOfValues = isCall(element.array(), "mapValues");
            boolean isOfMap = isOfValues || isCall(element.array(), "mapKeys");
            arrays = (ArrayColumn) column(isOfMap ? element.array().children().get(0) : element.array(), block);
            values = arrays.elements() instanceof TupleColumn entries
                    ? entries.elements().get(isOfValues ? 1 : 0)
                    : arrays.elements();
        }

        private static boolean isCall(RowExpression expression, String function) {
            return expression instanceof Apply call && call.function().equals(function);
        }

        /** A stored column as it is. Anything else is computed as the index declares it. */
        private Column column(RowExpression source, Block block) {
            return source instanceof Input input
                    ? block.column(requireNonNull(schema.positions().get(input.column())))
                    : evaluator.apply(index.expression(), block);
        }

        void add(int[] rows) {
            if (values == null) {
                lacksRows = true;
                return;
            }
            int[] all = arrays == null ? rows : elementsOf(arrays, rows);
            if (values instanceof NullableColumn nullable) {
                int[] present =
                        Arrays.stream(all).filter(row -> !nullable.isNull(row)).toArray();
                builder.add(nullable.values(), present, present.length < all.length);
            } else {
                builder.add(values, all, false);
            }
        }

        private static int[] elementsOf(ArrayColumn arrays, int[] rows) {
            int[] elements = new int
                    [Arrays.stream(rows)
                            .map(row -> arrays.end(row) - arrays.start(row))
                            .sum()];
            int count = 0;
            for (int row : rows) {
                for (int element = arrays.start(row); element < arrays.end(row); element++) {
                    elements[count++] = element;
                }
            }
            return elements;
        }

        List<byte[]> finish() {
            List<byte[]> pieces = builder.finish();
            boolean isWhole = !lacksRows;
            lacksRows = false;
            return isWhole ? pieces : List.of();
        }
    }
}

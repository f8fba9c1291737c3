package dev.penstock.internal.table.scan;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.exec.duckdb.ResultCursor;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation.PartScan;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.index.PruningExpressions;
import dev.penstock.internal.table.prune.RangeConditionEvaluator;
import dev.penstock.internal.table.prune.RowGroups;
import dev.penstock.internal.table.query.QueryContext;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/**
 * Counts the rows of a scan as ClickHouse does for {@code max_rows_to_read}: by granules of {@code index_granularity} rows, which
 * are much smaller than row groups. A granule counts if one of its rows passes the tests of the key's and the indexes' columns.
 */
record GranuleCounter(Table table, List<RowGroups> chosen, ScanCondition condition, QueryContext context)
        implements LongUnaryOperator {
    /** Counting reads the tested columns, which must stay cheap for a query that is about to fail. */
    private static final long MOST_EXAMINED_ROWS = 5_000_000;

    /** It stops counting once the rows exceed the allowance. */
    @Override
    public long applyAsLong(long allowance) {
        long all = chosen.stream().mapToLong(RowGroups::rowCount).sum();
        List<String> columns = all > MOST_EXAMINED_ROWS ? List.of() : testedColumns();
        if (columns.isEmpty()) {
            return all;
        }
        long granularity =
                context.storages().mergeTree(table).orElseThrow().settings().get(MergeTree.INDEX_GRANULARITY);
        PartsInput input = new PartsInput(table, List.of(), context);
        List<Variable> variables = Stream.concat(columns.stream().map(input::variable), Stream.of(input.sequence()))
                .toList();
        RangeConditionEvaluator ranges = new RangeConditionEvaluator();
        Set<Long> counted = new HashSet<>();
        long rows = 0;
        try (ResultCursor cursor = context.executor().open(Plan.of(input.rows(chosen), variables))) {
            for (Optional<Block> next = cursor.next(1); next.isPresent() && rows <= allowance; next = cursor.next(1)) {
                Block block = next.get();
                for (int row = 0; row < block.rowCount(); row++) {
                    long sequence = ((LongColumn) block.column(columns.size())).getLong(row);
                    long offset = sequence & ((1L << PartScan.ROW_BITS) - 1);
                    long granule = sequence - offset % granularity;
                    if (!counted.contains(granule) && passes(block, row, columns, ranges)) {
                        counted.add(granule);
                        long partRows = chosen.get((int) (sequence >> PartScan.ROW_BITS))
                                .part()
                                .rowCount();
                        rows += Math.min(granularity, partRows - offset + offset % granularity);
                    }
                }
            }
        }
        return Math.min(rows, all);
    }

    private List<String> testedColumns() {
        Stream<Expression> indexes =
                ((TableDefinition) table.definition()).indexes().stream().map(index -> index.expression());
        Set<String> indexed = PruningExpressions.columnsOf(
                Stream.concat(table.engine().primaryKeyElements().stream(), indexes)
                        .toList(),
                table,
                context);
        return condition
                .tests()
                .flatMap(test -> test.subject().columns())
                .filter(indexed::contains)
                .distinct()
                .toList();
    }

    private boolean passes(Block block, int row, List<String> columns, RangeConditionEvaluator ranges) {
        return condition.mayHold(test -> ranges.mayPass(
                test,
                expression -> expression instanceof RowExpression.Input input && columns.contains(input.column())
                        ? ValueRange.of(
                                block.column(columns.indexOf(input.column())).get(row))
                        : ValueRange.UNKNOWN));
    }
}

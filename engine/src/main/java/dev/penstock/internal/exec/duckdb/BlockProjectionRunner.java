package dev.penstock.internal.exec.duckdb;

import static com.google.common.base.Preconditions.checkState;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.optimize.DropUnusedColumns;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.BlockScan;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Runs a plan that consists only of projections over a block, as most materialized views do. Columns that are merely renamed
 * are taken from the block as they are, and only the computed ones go through DuckDB. DuckDB may return rows in any order,
 * for example when it runs an expression as a join, so each row carries its number and is put back in its place.
 */
record BlockProjectionRunner(BlockScan scan, Plan plan, Map<Long, Column> copied) {
    /** Empty if the plan has any other node. */
    static Optional<BlockProjectionRunner> of(Plan plan) {
        Deque<Relation> steps = new ArrayDeque<>();
        Relation relation = plan.relation();
        while (relation instanceof Extend || relation instanceof Project) {
            steps.push(relation);
            relation = relation.children().get(0);
        }
        if (relation instanceof Relation.Numbers numbers && numbers.count() == 1) {
            // A query without a table, or a count() that was answered from metadata.
            return Optional.of(of(new BlockScan(new Block(List.of(), 1), List.of()), plan, steps))
                    .filter(BlockProjectionRunner::isOneKnownRow);
        }
        return relation instanceof BlockScan scan ? Optional.of(of(scan, plan, steps)) : Optional.empty();
    }

    private static BlockProjectionRunner of(BlockScan scan, Plan plan, Deque<Relation> steps) {
        Map<Long, Column> columns = new HashMap<>();
        for (int i = 0; i < scan.variables().size(); i++) {
            columns.put(scan.variables().get(i).id(), scan.block().column(i));
        }
        Map<Long, Type> types = new HashMap<>();
        scan.variables()
                .forEach(variable -> types.put(variable.id(), variable.type().withoutLowCardinality()));
        for (Relation step : steps) {
            for (Assignment assignment : step.assignments()) {
                long id = assignment.variable().id();
                Type type = assignment.variable().type().withoutLowCardinality();
                if (assignment.term() instanceof Variable source && type.equals(types.get(source.id()))) {
                    columns.put(id, columns.get(source.id()));
                    types.put(id, type);
                } else if (assignment.term() instanceof Constant constant
                        && constant.type().withoutLowCardinality().equals(type)
                        && (constant.value() != null || type.isNullable())) {
                    Column value = Column.of(type);
                    value.append(constant.value());
                    if (value.sizeBytes() * scan.block().rowCount() <= MemoryBudget.PRECOMPUTED_COLUMNS.bytes()) {
                        columns.put(id, value.take(new int[scan.block().rowCount()]));
                        types.put(id, type);
                    }
                }
            }
        }
        return new BlockProjectionRunner(scan, plan, columns);
    }

    /** Whether the result is a single row that needs no DuckDB at all. */
    boolean isOneKnownRow() {
        return scan.block().rowCount() == 1
                && plan.variables().stream().allMatch(variable -> copied.containsKey(variable.id()));
    }

    /** Only the computed columns, and only what they read, go through the runner. Empty if it gives only some of the rows. */
    Optional<Block> compute(Function<Plan, Block> runner) {
        List<Plan.Output> computed = plan.outputs().stream()
                .filter(output -> !copied.containsKey(output.variable().id()))
                .toList();
        Iterator<Column> results = Collections.emptyIterator();
        if (!computed.isEmpty()) {
            Variable rowNumber = Variable.fresh(IntegerType.INT32);
            Plan numbered = new Plan(
                    plan.relation().rewrite(node -> withRowNumber(node, rowNumber)),
                    append(computed, new Plan.Output("", rowNumber)));
            Block rows = runner.apply(new DropUnusedColumns().apply(numbered));
            if (rows.rowCount() < scan.block().rowCount()) {
                return Optional.empty();
            }
            results = inBlockOrder(rows).columns().iterator();
        }
        List<Column> columns = new ArrayList<>();
        for (Variable variable : plan.variables()) {
            Column column = copied.get(variable.id());
            columns.add(column == null ? results.next() : column);
        }
        return Optional.of(new Block(columns, scan.block().rowCount()));
    }

    /** The last column has the number of each row in the block. */
    private Block inBlockOrder(Block computed) {
        checkState(computed.rowCount() == scan.block().rowCount(), "A projection changed the number of rows");
        LongColumn numbers = (LongColumn) computed.column(computed.columns().size() - 1);
        int[] rows = new int[computed.rowCount()];
        boolean isInOrder = true;
        for (int row = 0; row < rows.length; row++) {
            rows[(int) numbers.getLong(row)] = row;
            isInOrder &= numbers.getLong(row) == row;
        }
        return isInOrder ? computed : computed.take(rows);
    }

    private static Relation withRowNumber(Relation node, Variable rowNumber) {
        if (node instanceof BlockScan scan) {
            int rowCount = scan.block().rowCount();
            return new BlockScan(
                    new Block(append(scan.block().columns(), LongColumn.of(rowCount, row -> row)), rowCount),
                    append(scan.variables(), rowNumber));
        }
        return node instanceof Project project
                ? new Project(project.input(), append(project.assignments(), new Assignment(rowNumber, rowNumber)))
                : node;
    }

    private static <T> List<T> append(List<T> list, T last) {
        return Stream.concat(list.stream(), Stream.of(last)).toList();
    }
}

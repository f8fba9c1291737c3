package dev.penstock.internal.duckdb;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.column.Block;
import dev.penstock.internal.column.Column;
import dev.penstock.internal.column.LongColumn;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Relation.Assignment;
import dev.penstock.internal.plan.Relation.BlockScan;
import dev.penstock.internal.plan.Relation.Extend;
import dev.penstock.internal.plan.Relation.Project;
import dev.penstock.internal.plan.Relations;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.type.IntegerType;
import dev.penstock.internal.type.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Splits a plan that only derives columns from a block into those that it copies and those that it computes. The copied
 * ones never go through DuckDB. Its optimizer may turn an expression into a join, whose threads give their rows in any
 * order, so each computed row carries its number in the block and is put back there.
 */
record Projections(BlockScan scan, Plan plan, Map<Long, Column> copied) {
    /** Present if the plan gives one row for each of the block's. A window function gives them in an order of its own. */
    static Optional<Projections> of(Plan plan) {
        Deque<Relation> steps = new ArrayDeque<>();
        Relation relation = plan.relation();
        while ((relation instanceof Extend || relation instanceof Project)
                && Relations.assignments(relation).stream()
                        .noneMatch(each -> each.term().traits().isOrderSensitive())) {
            steps.push(relation);
            relation = relation.inputs().get(0);
        }
        if (relation instanceof Relation.Numbers numbers && numbers.count() == 1) {
            // Such as a count from the metadata.
            return Optional.of(of(new BlockScan(new Block(List.of(), 1), List.of()), plan, steps))
                    .filter(Projections::isOneRowAtHand);
        }
        return relation instanceof BlockScan scan ? Optional.of(of(scan, plan, steps)) : Optional.empty();
    }

    private static Projections of(BlockScan scan, Plan plan, Deque<Relation> steps) {
        Map<Long, Column> columns = new HashMap<>();
        for (int i = 0; i < scan.variables().size(); i++) {
            columns.put(scan.variables().get(i).id(), scan.block().column(i));
        }
        Map<Long, Type> types = new HashMap<>();
        scan.variables()
                .forEach(variable -> types.put(variable.id(), variable.type().withoutLowCardinality()));
        for (Relation step : steps) {
            for (Assignment assignment : Relations.assignments(step)) {
                long id = assignment.variable().id();
                Type type = assignment.variable().type().withoutLowCardinality();
                if (assignment.term() instanceof Variable source && type.equals(types.get(source.id()))) {
                    columns.put(id, columns.get(source.id()));
                    types.put(id, type);
                } else if (assignment.term() instanceof Constant constant
                        && type instanceof IntegerType
                        && constant.type().equals(type)
                        && constant.value() instanceof Long value) {
                    columns.put(id, LongColumn.of(scan.block().rowCount(), row -> value));
                    types.put(id, type);
                }
            }
        }
        return new Projections(scan, plan, columns);
    }

    boolean isOneRowAtHand() {
        return scan.block().rowCount() == 1
                && plan.variables().stream().allMatch(variable -> copied.containsKey(variable.id()));
    }

    /** Only the computed columns, and only what they read, go through the runner. */
    Block compute(Function<Plan, Block> runner) {
        List<Plan.Output> computed = plan.outputs().stream()
                .filter(output -> !copied.containsKey(output.variable().id()))
                .toList();
        Iterator<Column> results = Collections.emptyIterator();
        if (!computed.isEmpty()) {
            Set<Long> needed =
                    computed.stream().map(output -> output.variable().id()).collect(Collectors.toSet());
            Variable rowNumber = Variable.fresh(IntegerType.INT32);
            Plan numbered = new Plan(
                    narrowed(plan.relation(), needed, rowNumber),
                    Stream.concat(computed.stream(), Stream.of(new Plan.Output("", rowNumber)))
                            .toList());
            results = inBlockOrder(runner.apply(numbered)).columns().iterator();
        }
        List<Column> columns = new ArrayList<>();
        for (Variable variable : plan.variables()) {
            Column column = copied.get(variable.id());
            columns.add(column == null ? results.next() : column);
        }
        return new Block(columns, scan.block().rowCount());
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

    private Relation narrowed(Relation relation, Set<Long> needed, Variable rowNumber) {
        if (!(relation instanceof BlockScan)) {
            List<Assignment> kept = Relations.assignments(relation).stream()
                    .filter(each -> needed.contains(each.variable().id()))
                    .toList();
            Set<Long> read = new HashSet<>(relation instanceof Extend ? needed : Set.of());
            kept.forEach(each -> read.addAll(each.term().traits().variables()));
            Relation input = narrowed(relation.inputs().get(0), read, rowNumber);
            return relation instanceof Extend
                    ? new Extend(input, kept)
                    : new Project(
                            input,
                            Stream.concat(kept.stream(), Stream.of(new Assignment(rowNumber, rowNumber)))
                                    .toList());
        }
        List<Variable> variables = scan.variables().stream()
                .filter(variable -> needed.contains(variable.id()))
                .collect(Collectors.toCollection(ArrayList::new));
        List<Column> columns = variables.stream()
                .map(variable -> requireNonNull(copied.get(variable.id())))
                .collect(Collectors.toCollection(ArrayList::new));
        variables.add(rowNumber);
        columns.add(LongColumn.of(scan.block().rowCount(), row -> row));
        return new BlockScan(new Block(columns, scan.block().rowCount()), variables);
    }
}

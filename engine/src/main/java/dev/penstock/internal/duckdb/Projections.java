package dev.penstock.internal.duckdb;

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
import dev.penstock.internal.plan.Term;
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

/** Splits a plan that only derives columns from a block into those that it copies and those that it computes. */
record Projections(BlockScan scan, Plan plan, Map<Long, Column> copied) {
    /** Present if the plan has the block's rows, in their order. A subquery becomes a join, which keeps no order. */
    static Optional<Projections> of(Plan plan) {
        Deque<Relation> steps = new ArrayDeque<>();
        Relation relation = plan.relation();
        while ((relation instanceof Extend || relation instanceof Project)
                && assignments(relation).stream()
                        .noneMatch(each -> each.term().traits().hasSubquery())) {
            steps.push(relation);
            relation = relation.inputs().get(0);
        }
        if (relation instanceof Relation.Numbers numbers && numbers.count() == 1) {
            return constants(plan, steps);
        }
        if (!(relation instanceof BlockScan scan)) {
            return Optional.empty();
        }
        Map<Long, Column> columns = new HashMap<>();
        Map<Long, Type> types = new HashMap<>();
        for (int i = 0; i < scan.variables().size(); i++) {
            columns.put(scan.variables().get(i).id(), scan.block().column(i));
            types.put(
                    scan.variables().get(i).id(), scan.variables().get(i).type().withoutLowCardinality());
        }
        for (Relation step : steps) {
            for (Assignment assignment : assignments(step)) {
                Type type = assignment.variable().type().withoutLowCardinality();
                if (assignment.term() instanceof Variable source && type.equals(types.get(source.id()))) {
                    columns.put(assignment.variable().id(), columns.get(source.id()));
                    types.put(assignment.variable().id(), type);
                }
            }
        }
        return Optional.of(new Projections(scan, plan, columns));
    }

    /** Present if the one row needs no computing, as that of a count from the metadata. */
    private static Optional<Projections> constants(Plan plan, Deque<Relation> steps) {
        Map<Long, Column> columns = new HashMap<>();
        Map<Long, Constant> constants = new HashMap<>();
        for (Relation step : steps) {
            for (Assignment assignment : assignments(step)) {
                Term term =
                        assignment.term() instanceof Variable source ? constants.get(source.id()) : assignment.term();
                Variable variable = assignment.variable();
                if (!(term instanceof Constant constant
                        && constant.type().equals(variable.type())
                        && constant.type() instanceof IntegerType
                        && constant.value() != null)) {
                    return Optional.empty();
                }
                constants.put(variable.id(), constant);
                columns.put(variable.id(), new LongColumn(new long[] {(Long) constant.value()}));
            }
        }
        return Optional.of(new Projections(new BlockScan(new Block(List.of(), 1), List.of()), plan, columns))
                .filter(Projections::isOneRowAtHand);
    }

    boolean isOneRowAtHand() {
        return scan.block().rowCount() == 1
                && plan.variables().stream().allMatch(variable -> copied.containsKey(variable.id()));
    }

    /** None unless the relation only derives columns. */
    private static List<Assignment> assignments(Relation relation) {
        if (relation instanceof Extend extend) {
            return extend.assignments();
        }
        return relation instanceof Project project ? project.assignments() : List.of();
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
            results = runner.apply(new Plan(narrowed(plan.relation(), needed), computed))
                    .columns()
                    .iterator();
        }
        List<Column> columns = new ArrayList<>();
        for (Variable variable : plan.variables()) {
            Column column = copied.get(variable.id());
            columns.add(column == null ? results.next() : column);
        }
        return new Block(columns, scan.block().rowCount());
    }

    private Relation narrowed(Relation relation, Set<Long> needed) {
        if (!(relation instanceof BlockScan)) {
            List<Assignment> kept = assignments(relation).stream()
                    .filter(each -> needed.contains(each.variable().id()))
                    .toList();
            Set<Long> read = new HashSet<>(relation instanceof Extend ? needed : Set.of());
            kept.forEach(each -> read.addAll(each.term().traits().variables()));
            Relation input = narrowed(relation.inputs().get(0), read);
            return relation instanceof Extend ? new Extend(input, kept) : new Project(input, kept);
        }
        List<Variable> variables = scan.variables().stream()
                .filter(variable -> needed.contains(variable.id()))
                .toList();
        List<Column> columns = variables.stream()
                .map(variable -> requireNonNull(copied.get(variable.id())))
                .toList();
        return new BlockScan(new Block(columns, scan.block().rowCount()), variables);
    }
}

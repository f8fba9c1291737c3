package dev.penstock.internal.duckdb;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.column.Block;
import dev.penstock.internal.column.Column;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Relation.Assignment;
import dev.penstock.internal.plan.Relation.BlockScan;
import dev.penstock.internal.plan.Relation.Project;
import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.type.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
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
        Deque<Project> steps = new ArrayDeque<>();
        Relation relation = plan.relation();
        while (relation instanceof Project project
                && project.assignments().stream()
                        .noneMatch(each -> each.term().traits().hasSubquery())) {
            steps.push(project);
            relation = project.input();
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
        for (Project step : steps) {
            for (Assignment assignment : step.assignments()) {
                Type type = assignment.variable().type().withoutLowCardinality();
                if (assignment.term() instanceof Variable source && type.equals(types.get(source.id()))) {
                    columns.put(assignment.variable().id(), columns.get(source.id()));
                    types.put(assignment.variable().id(), type);
                }
            }
        }
        return Optional.of(new Projections(scan, plan, columns));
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
        if (relation instanceof Project project) {
            List<Assignment> kept = project.assignments().stream()
                    .filter(each -> needed.contains(each.variable().id()))
                    .toList();
            Set<Long> read = kept.stream()
                    .flatMap(each -> each.term().traits().variables().stream())
                    .collect(Collectors.toSet());
            return new Project(narrowed(project.input(), read), kept);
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

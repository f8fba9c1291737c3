package dev.penstock.internal.sql.optimize;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.sql.function.FunctionContext;
import dev.penstock.internal.sql.plan.AggregateProjection;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.ProjectionColumn;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Aggregate.NamedCall;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Answers an aggregation from a projection that has all its aggregates, and keys from which its own keys and its filters follow.
 * The stored states are merged with new ones for the parts whose projection is not read.
 */
record UseAggregateProjections(FunctionContext environment) implements Rule {
    @Override
    public Plan apply(Plan plan) {
        return plan.rewrite(node ->
                node instanceof Aggregate aggregate ? fromProjection(aggregate).orElse(node) : node);
    }

    private Optional<Relation> fromProjection(Aggregate aggregate) {
        List<AggregateProjection> projections = ScanAggregation.scanOf(aggregate)
                .map(scan -> scan.projections().get())
                .orElse(List.of());
        if (projections.isEmpty()) {
            return Optional.empty();
        }
        ScanAggregation query = ScanAggregation.of(aggregate).orElseThrow();
        return query.calls().size() < aggregate.aggregates().size()
                ? Optional.empty()
                : projections.stream()
                        .flatMap(projection -> new Match(aggregate, query, projection, environment).plan().stream())
                        .findFirst();
    }

    /** One attempt to write a query over the columns of one projection. */
    private static final class Match {
        private final Aggregate aggregate;
        private final ScanAggregation query;
        private final AggregateProjection projection;
        private final FunctionContext environment;
        private final Map<Integer, Variable> read = new TreeMap<>();
        private final IdentityHashMap<Term, Term> rewritten = new IdentityHashMap<>();

        Match(Aggregate aggregate, ScanAggregation query, AggregateProjection projection, FunctionContext environment) {
            this.aggregate = aggregate;
            this.query = query;
            this.projection = projection;
            this.environment = environment;
        }

        Optional<Relation> plan() {
            List<Term> filters = query.filters().stream().map(this::overKeys).toList();
            List<Term> outputs =
                    new ArrayList<>(query.keys().stream().map(this::overKeys).toList());
            for (Map.Entry<Variable, NamedCall> call : query.calls().entrySet()) {
                Optional<Variable> state = query.statesOf(call.getValue(), environment)
                        .flatMap(this::variable)
                        .filter(found -> ScanAggregation.merged(call.getValue().function(), found, environment)
                                .type()
                                .equals(call.getKey().type()));
                if (state.isEmpty()) {
                    return Optional.empty();
                }
                outputs.add(state.get());
            }
            Set<Long> stored = read.values().stream().map(Variable::id).collect(Collectors.toSet());
            boolean isCovered = !stored.isEmpty()
                    && Stream.concat(filters.stream(), outputs.stream())
                            .allMatch(term -> stored.containsAll(term.traits().variables()));
            return isCovered
                    ? projection.read(condition(), read).map(split -> merge(split, filters, outputs))
                    : Optional.empty();
        }

        /** Replaces the largest parts of the term that the projection holds. */
        private Term overKeys(Term term) {
            Term result = rewritten.get(term);
            if (result == null) {
                Optional<Variable> key = term instanceof Variable || term instanceof Term.Call
                        ? query.valuesOf(term).flatMap(this::variable)
                        : Optional.empty();
                result = key.isPresent() ? key.get() : term.mapChildren(this::overKeys);
                rewritten.put(term, result);
            }
            return result;
        }

        private Optional<Variable> variable(ProjectionColumn column) {
            int index = projection.columns().indexOf(column);
            return index < 0
                    ? Optional.empty()
                    : Optional.of(read.computeIfAbsent(index, unused -> Variable.fresh(column.type())));
        }

        private ScanCondition condition() {
            ScanConditionBuilder conditions = new ScanConditionBuilder(
                    new RowExpressionReducer(query.scan().columns(), List.of()), environment::evaluate);
            return ScanCondition.all(query.filters().stream()
                    .map(filter -> conditions.where(new RowExpressionReducer.Placed(filter, 0), true)));
        }

        /** The outputs are the query's keys, and then its states. */
        private Relation merge(AggregateProjection.Split split, List<Term> filters, List<Term> outputs) {
            Relation groups = split.groups();
            for (Term filter : filters) {
                groups = new Relation.Filter(groups, filter);
            }
            Project stored = project(groups, outputs.stream());
            Relation all = split.otherRows()
                    .<Relation>map(rows -> new Relation.UnionAll(List.of(stored, newStates(rows))))
                    .orElse(stored);
            Iterator<Assignment> columns = stored.assignments().iterator();
            List<Assignment> keys = new ArrayList<>();
            aggregate
                    .keys()
                    .forEach(key -> keys.add(
                            new Assignment(key.variable(), columns.next().variable())));
            List<Assignment> results = new ArrayList<>();
            query.calls()
                    .forEach((result, call) -> results.add(new Assignment(
                            result,
                            ScanAggregation.merged(
                                    call.function(), columns.next().variable(), environment))));
            return new Aggregate(all, keys, results);
        }

        /** The query as it was written, over fewer rows, and giving states. */
        private Project newStates(Relation rows) {
            Aggregate states = new Aggregate(
                    aggregate.input().rewrite(node -> node instanceof Relation.PrunableScan ? rows : node),
                    aggregate.keys().stream()
                            .map(key -> Assignment.of(key.term()))
                            .toList(),
                    query.calls().entrySet().stream()
                            .map(call -> Assignment.of(ScanAggregation.state(
                                    call.getValue().function(),
                                    requireNonNull(aggregate.calls().get(call.getKey()))
                                            .arguments(),
                                    environment)))
                            .toList());
            return project(states, states.assignments().stream().map(Assignment::variable));
        }

        private static Project project(Relation input, Stream<Term> terms) {
            return new Project(input, terms.map(Assignment::of).toList());
        }
    }
}

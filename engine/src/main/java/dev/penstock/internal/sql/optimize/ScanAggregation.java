package dev.penstock.internal.sql.optimize;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.sql.function.FunctionContext;
import dev.penstock.internal.sql.function.ScalarCallResolver;
import dev.penstock.internal.sql.function.library.BuiltInFunctions;
import dev.penstock.internal.sql.plan.ProjectionColumn;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Aggregate.NamedCall;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.PrunableScan;
import dev.penstock.internal.sql.plan.Relations;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.TermRewriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * An aggregation of one table, with all its terms written over the table's own columns. Queries and projections are both brought
 * to this form, so that they can be compared.
 *
 * @param filters in the order in which they apply
 * @param calls by the variables of their results. Only those that give the same result from merged states as from rows
 */
public record ScanAggregation(PrunableScan scan, List<Term> filters, List<Term> keys, Map<Variable, NamedCall> calls) {
    /** No result of these depends on the order of the rows, apart from the rounding of floats. */
    private static final Pattern MERGEABLE =
            Pattern.compile("(count|sum|min|max|avg|uniq|uniqExact|uniqHLL12|uniqCombined|uniqCombined64)(If)?");

    private static final Pattern IN_ANY_CASE = Pattern.compile("count|sum|min|max|avg", Pattern.CASE_INSENSITIVE);

    /** The table, if only filters and expressions of one row lie between it and the aggregation. */
    static Optional<PrunableScan> scanOf(Aggregate aggregate) {
        Relation node = aggregate.input();
        while (Relations.isRepeatableStep(node)) {
            node = node.children().get(0);
        }
        return node instanceof PrunableScan scan && aggregate.sets().isEmpty() ? Optional.of(scan) : Optional.empty();
    }

    public static Optional<ScanAggregation> of(Aggregate aggregate) {
        return scanOf(aggregate).map(scan -> of(aggregate, scan));
    }

    private static ScanAggregation of(Aggregate aggregate, PrunableScan scan) {
        Deque<Relation> steps = new ArrayDeque<>();
        for (Relation node = aggregate.input();
                !(node instanceof PrunableScan);
                node = node.children().get(0)) {
            steps.push(node);
        }
        Map<Term, Term> definitions = new HashMap<>();
        List<Term> filters = new ArrayList<>();
        for (Relation step : steps) {
            TermRewriter inliner = inliner(definitions);
            if (step instanceof Relation.Filter filter) {
                filters.add(inliner.rewrite(filter.condition()));
            }
            step.assignments().forEach(each -> definitions.put(each.variable(), inliner.rewrite(each.term())));
        }
        TermRewriter inliner = inliner(definitions);
        Map<Variable, NamedCall> calls = new LinkedHashMap<>();
        for (Assignment result : aggregate.aggregates()) {
            NamedCall call = aggregate.calls().get(result.variable());
            if (call != null && MERGEABLE.matcher(canonical(call.function())).matches()) {
                calls.put(
                        result.variable(),
                        new NamedCall(
                                canonical(call.function()),
                                call.arguments().stream().map(inliner::rewrite).toList()));
            }
        }
        return new ScanAggregation(
                scan,
                filters,
                aggregate.keys().stream()
                        .map(key -> inliner.rewrite(key.term()))
                        .toList(),
                calls);
    }

    private static String canonical(String function) {
        return IN_ANY_CASE.matcher(function).matches() ? function.toLowerCase(Locale.ROOT) : function;
    }

    private static TermRewriter inliner(Map<Term, Term> definitions) {
        Map<Term, Term> known = Map.copyOf(definitions);
        return new TermRewriter(term -> term instanceof Variable ? known.getOrDefault(term, term) : term);
    }

    /** The column that would hold a term's values. Empty if the term cannot be compared with others. */
    public Optional<ProjectionColumn> valuesOf(Term term) {
        return RowExpressionReducer.of(term, scan.columns())
                .map(expression -> ProjectionColumn.ofValues(expression, term.type()));
    }

    /** The column that would hold a call's states. Empty if there are none, or if an argument cannot be compared with others. */
    public Optional<ProjectionColumn> statesOf(NamedCall call, FunctionContext environment) {
        List<RowExpression> arguments = call.arguments().stream()
                .flatMap(argument -> RowExpressionReducer.of(argument, scan.columns()).stream())
                .toList();
        if (arguments.size() < call.arguments().size()) {
            return Optional.empty();
        }
        List<Term> operands = call.arguments().stream()
                .<Term>map(argument -> Variable.fresh(argument.type()))
                .toList();
        try {
            return state(call.function(), operands, environment).type() instanceof AggregateFunctionType type
                    ? Optional.of(new ProjectionColumn(call.function(), arguments, type))
                    : Optional.empty();
        } catch (PenstockException e) {
            // The function has no state for these types, so it is computed from the rows.
            return Optional.empty();
        }
    }

    /** An aggregate that gives the function's state. The arguments are variables or constants. */
    public static Term state(String function, List<Term> arguments, FunctionContext environment) {
        return new ScalarCallResolver(BuiltInFunctions.TABLE, environment)
                .aggregates()
                .call(function + "State", List.of(), arguments);
    }

    static Term merged(String function, Variable state, FunctionContext environment) {
        return new ScalarCallResolver(BuiltInFunctions.TABLE, environment)
                .aggregates()
                .call(function + "Merge", List.of(), List.of(state));
    }
}

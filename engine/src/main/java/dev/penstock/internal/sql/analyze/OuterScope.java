package dev.penstock.internal.sql.analyze;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.LimitSettings;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.sql.analyze.step.ResolvedExpression;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.function.ScalarCallResolver;
import dev.penstock.internal.sql.function.library.BuiltInFunctions;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Aliased;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Query.NamedQuery;
import dev.penstock.internal.sql.syntax.Query.Select;
import dev.penstock.spi.TimeZones;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What a query inherits from those around it.
 *
 * @param queries those from WITH, each planned anew wherever it is read
 * @param outer the query that this is an expression of
 * @param parameters those of the view that this is the query of
 */
record OuterScope(
        AnalysisContext context,
        AnalysisLimits budget,
        Map<String, Supplier<Plan>> queries,
        Map<String, Expression> expressions,
        Outer outer,
        Map<String, Term> parameters) {

    /** Its key among the queries. No query in a WITH can have an empty name. */
    private static final String INSERTED_DATA = "";

    /** The columns of the outer query that a subquery can read, and those that it has read so far. */
    static final class Outer {
        private final Function<Identifier, Optional<ResolvedExpression>> columns;
        private final List<ResolvedExpression> read = new ArrayList<>();

        Outer(Function<Identifier, Optional<ResolvedExpression>> columns) {
            this.columns = columns;
        }

        static Outer none() {
            return new Outer(name -> Optional.empty());
        }

        /** Inside the subquery an outer column has a single value, so it need not be in the subquery's GROUP BY. */
        Optional<ResolvedExpression> find(Identifier name) {
            Optional<ResolvedExpression> found = columns.apply(name);
            found.ifPresent(read::add);
            return found.map(column -> new ResolvedExpression(column.term(), column.identity(), null));
        }

        List<ResolvedExpression> read() {
            return List.copyOf(read);
        }
    }

    OuterScope(AnalysisContext context) {
        this(context, Map.of());
    }

    OuterScope(AnalysisContext context, Map<String, Term> parameters) {
        this(context, new AnalysisLimits(), Map.of(), Map.of(), Outer.none(), parameters);
    }

    ScalarCallResolver functions() {
        return new ScalarCallResolver(BuiltInFunctions.TABLE, context);
    }

    /** With what a SELECT adds in its WITH and its SETTINGS. */
    OuterScope enterSelect(Select select) {
        return enterSelect(select, Map.of());
    }

    /** The same, where only so many rows are read of some of its WITH queries. */
    OuterScope enterSelect(Select select, Map<String, Long> wantedRows) {
        Map<String, Expression> named = new HashMap<>(expressions);
        for (Expression expression : select.namedExpressions()) {
            if (expression instanceof Aliased aliased) {
                named.put(aliased.alias(), aliased.expression());
            }
        }
        context.requireAllowed(select.settings());
        AnalysisContext inner = context.with(select.settings());
        if (select.settings().values().containsKey(QuerySettings.TIME_ZONE.name())
                && !TimeZones.areSame(QuerySettings.timeZone(inner.settings()), TimeZones.current())) {
            throw PenstockException.unsupported(
                    "Setting session_timezone anywhere but at the end of a SELECT or an INSERT");
        }
        for (Setting<Long> cut : List.of(
                QuerySettings.LIMIT, QuerySettings.OFFSET, LimitSettings.ROWS_TO_READ, LimitSettings.BYTES_TO_READ)) {
            long value = inner.settings().get(cut);
            if (value != 0 && value != context.settings().get(cut)) {
                throw PenstockException.unsupported(
                        "Setting " + cut.name() + " anywhere but at the end of a SELECT or an INSERT");
            }
        }
        return new OuterScope(inner, budget, queries, named, outer, parameters)
                .withQueries(select.namedQueries(), wantedRows);
    }

    /**
     * Adds the queries of one WITH. Each can read the others, except those that are reading it, which would make a
     * cycle.
     */
    private OuterScope withQueries(List<NamedQuery> siblings, Map<String, Long> wantedRows) {
        budget.spendOnText(queries.size() + siblings.size());
        Map<String, Supplier<Plan>> more = new HashMap<>(queries);
        for (NamedQuery query : siblings) {
            more.put(query.name(), () -> {
                OuterScope inside = withQueries(
                        siblings.stream()
                                .filter(other -> !other.name().equals(query.name()))
                                .toList(),
                        Map.of());
                return query.isRecursive()
                        ? new RecursiveQuery(query, inside.uncorrelated())
                                .plan(wantedRows.getOrDefault(query.name(), Long.MAX_VALUE))
                        : QueryAnalyzer.renamed(QueryAnalyzer.analyze(query.query(), inside), query.columns());
            });
        }
        return new OuterScope(context, budget, more, expressions, outer, parameters);
    }

    OuterScope withQueries(String name, Supplier<Plan> rows) {
        Map<String, Supplier<Plan>> more = new HashMap<>(queries);
        more.put(name, rows);
        return new OuterScope(context, budget, more, expressions, outer, parameters);
    }

    /** Makes the data of an INSERT readable by the table function {@code input}. */
    OuterScope withInsertedData(Plan rows) {
        return withQueries(INSERTED_DATA, () -> rows);
    }

    Plan insertedData() {
        Supplier<Plan> rows = queries.get(INSERTED_DATA);
        if (rows == null) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "The table function input can only stand in an INSERT ... SELECT that has FORMAT and data after it");
        }
        return rows.get();
    }

    OuterScope over(AnalysisContext other) {
        return new OuterScope(other, budget, queries, expressions, outer, parameters);
    }

    OuterScope within(Outer query) {
        return new OuterScope(context, budget, queries, expressions, query, parameters);
    }

    OuterScope uncorrelated() {
        return within(Outer.none());
    }
}

package dev.penstock.internal.analyze;

import dev.penstock.internal.analyze.step.Resolved;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.function.Functions;
import dev.penstock.internal.function.library.Library;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.setting.Setting;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Aliased;
import dev.penstock.internal.syntax.Expression.Identifier;
import dev.penstock.internal.syntax.Query.NamedQuery;
import dev.penstock.internal.syntax.Query.Select;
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
record Surroundings(
        Context context,
        Budget budget,
        Map<String, Supplier<Plan>> queries,
        Map<String, Expression> expressions,
        Outer outer,
        Map<String, Term> parameters) {

    /** The columns of the outer query that a subquery can read, and those that it has read so far. */
    static final class Outer {
        private final Function<Identifier, Optional<Resolved>> columns;
        private final List<Resolved> read = new ArrayList<>();

        Outer(Function<Identifier, Optional<Resolved>> columns) {
            this.columns = columns;
        }

        static Outer none() {
            return new Outer(name -> Optional.empty());
        }

        /** Inside the subquery an outer column has a single value, so it need not be in the subquery's GROUP BY. */
        Optional<Resolved> find(Identifier name) {
            Optional<Resolved> found = columns.apply(name);
            found.ifPresent(read::add);
            return found.map(column -> new Resolved(column.term(), column.identity(), null));
        }

        List<Resolved> read() {
            return List.copyOf(read);
        }
    }

    Surroundings(Context context) {
        this(context, Map.of());
    }

    Surroundings(Context context, Map<String, Term> parameters) {
        this(context, new Budget(), Map.of(), Map.of(), Outer.none(), parameters);
    }

    Functions functions() {
        return new Functions(Library.TABLE, context);
    }

    /** With what a SELECT adds in its WITH and its SETTINGS. */
    Surroundings entering(Select select) {
        Map<String, Expression> named = new HashMap<>(expressions);
        for (Expression expression : select.namedExpressions()) {
            if (expression instanceof Aliased aliased) {
                named.put(aliased.alias(), aliased.expression());
            }
        }
        Context inner = context.with(select.settings());
        for (Setting<Long> cut : List.of(QuerySettings.LIMIT, QuerySettings.OFFSET)) {
            long value = inner.settings().get(cut);
            if (value != 0 && value != context.settings().get(cut)) {
                throw PenstockException.unsupported(
                        "Setting " + cut.name() + " anywhere but at the end of a SELECT or an INSERT");
            }
        }
        return new Surroundings(inner, budget, queries, named, outer, parameters).naming(select.namedQueries());
    }

    /**
     * Adds the queries of one WITH. Each can read the others, except those that are reading it, which would make a
     * cycle.
     */
    private Surroundings naming(List<NamedQuery> siblings) {
        budget.spendOnText(queries.size() + siblings.size());
        Map<String, Supplier<Plan>> more = new HashMap<>(queries);
        for (NamedQuery query : siblings) {
            more.put(query.name(), () -> {
                Surroundings inside = naming(siblings.stream()
                        .filter(other -> !other.name().equals(query.name()))
                        .toList());
                return query.isRecursive()
                        ? new Recursion(query, inside.uncorrelated()).plan()
                        : QueryAnalyzer.renamed(QueryAnalyzer.analyze(query.query(), inside), query.columns());
            });
        }
        return new Surroundings(context, budget, more, expressions, outer, parameters);
    }

    Surroundings naming(String name, Supplier<Plan> rows) {
        Map<String, Supplier<Plan>> more = new HashMap<>(queries);
        more.put(name, rows);
        return new Surroundings(context, budget, more, expressions, outer, parameters);
    }

    Surroundings within(Outer query) {
        return new Surroundings(context, budget, queries, expressions, query, parameters);
    }

    Surroundings uncorrelated() {
        return within(Outer.none());
    }
}

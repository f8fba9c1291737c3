package dev.penstock.internal.analyze;

import dev.penstock.internal.analyze.step.Resolved;
import dev.penstock.internal.function.Functions;
import dev.penstock.internal.function.library.Library;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Aliased;
import dev.penstock.internal.syntax.Expression.Identifier;
import dev.penstock.internal.syntax.Query;
import dev.penstock.internal.syntax.Query.Select;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * What a query inherits from those around it.
 *
 * @param outer the query that this is an expression of
 */
record Surroundings(
        Context context, Budget budget, Map<String, Named> queries, Map<String, Expression> expressions, Outer outer) {
    /** A query from WITH, which sees what was named before it. */
    record Named(Query query, Surroundings surroundings) {}

    /** The columns that a correlated subquery can read, and those that it has. */
    static final class Outer {
        private final Function<Identifier, Optional<Resolved>> columns;
        private final List<Resolved> read = new ArrayList<>();

        Outer(Function<Identifier, Optional<Resolved>> columns) {
            this.columns = columns;
        }

        static Outer none() {
            return new Outer(name -> Optional.empty());
        }

        /** The column is one value to the subquery, which need not group by it. */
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
        this(context, new Budget(), Map.of(), Map.of(), Outer.none());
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
        Surroundings result = new Surroundings(context.with(select.settings()), budget, queries, named, outer);
        for (Query.NamedQuery query : select.namedQueries()) {
            budget.spendOnText(result.queries.size());
            Map<String, Named> more = new HashMap<>(result.queries);
            more.put(query.name(), new Named(query.query(), result));
            result = new Surroundings(result.context, budget, more, named, outer);
        }
        return result;
    }

    Surroundings within(Outer query) {
        return new Surroundings(context, budget, queries, expressions, query);
    }

    Surroundings uncorrelated() {
        return within(Outer.none());
    }
}

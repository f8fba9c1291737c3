package dev.penstock.internal.analyze;

import dev.penstock.internal.function.Functions;
import dev.penstock.internal.function.library.Library;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Aliased;
import dev.penstock.internal.syntax.Query;
import dev.penstock.internal.syntax.Query.Select;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a query inherits from those around it.
 *
 * @param outerColumns those of the queries that this is an expression of, which it cannot read
 */
record Surroundings(
        Context context,
        Budget budget,
        Map<String, Named> queries,
        Map<String, Expression> expressions,
        List<Columns> outerColumns) {

    /** A query from WITH, which sees what was named before it. */
    record Named(Query query, Surroundings surroundings) {}

    Surroundings(Context context) {
        this(context, new Budget(), Map.of(), Map.of(), List.of());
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
        Surroundings result = new Surroundings(context.with(select.settings()), budget, queries, named, outerColumns);
        for (Query.NamedQuery query : select.namedQueries()) {
            Map<String, Named> more = new HashMap<>(result.queries);
            more.put(query.name(), new Named(query.query(), result));
            result = new Surroundings(result.context, budget, more, named, outerColumns);
        }
        return result;
    }

    Surroundings within(Columns columns) {
        return new Surroundings(
                context,
                budget,
                queries,
                expressions,
                Stream.concat(outerColumns.stream(), Stream.of(columns)).toList());
    }
}

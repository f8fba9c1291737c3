package dev.penstock.internal.analyze;

import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Query;
import java.util.List;

/** The ways into the analyzer. */
public final class Analyzer {
    private Analyzer() {}

    public static Plan query(Query query, Context context) {
        return QueryAnalyzer.analyze(query, new Surroundings(context));
    }

    /** Expressions of one row, such as a key or a default. */
    public static List<Term> expressions(List<Expression> expressions, Row input, Context context) {
        Resolver resolver = new Resolver(
                new Surroundings(context), new Columns(input, List.of()), new Aliases(expressions.stream()));
        return expressions.stream()
                .map(expression -> resolver.resolve(expression, null).term())
                .toList();
    }

    /** An expression that reads no column. */
    public static Term standalone(Expression expression, Context context) {
        return expressions(List.of(expression), new PlanInput(new Plan(Plan.oneRow(), List.of())), context)
                .get(0);
    }
}

package dev.penstock.internal.sql.analyze;

import dev.penstock.internal.sql.analyze.step.ResolvedExpression;
import dev.penstock.internal.sql.analyze.step.SelectStage;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Where an expression stands.
 *
 * @param expanding the aliases that it is inside of, whose names mean the columns there
 */
record ExpressionScope(
        SelectStage stage, Map<String, ResolvedExpression> parameters, Set<String> expanding, boolean isInLambda) {
    static ExpressionScope of(SelectStage stage) {
        return new ExpressionScope(stage, Map.of(), Set.of(), false);
    }

    ExpressionScope expanding(String alias, boolean seesParameters) {
        Set<String> more = new HashSet<>(expanding);
        more.add(alias);
        return new ExpressionScope(stage, seesParameters ? parameters : Map.of(), more, isInLambda);
    }

    /** The scope of arguments that an earlier stage of the SELECT computes. Lambda parameters are not visible there. */
    ExpressionScope atEarlierStage(SelectStage step) {
        return new ExpressionScope(step, Map.of(), expanding, false);
    }
}

package dev.penstock.internal.analyze;

import dev.penstock.internal.analyze.step.Resolved;
import dev.penstock.internal.analyze.step.Stage;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Where an expression stands.
 *
 * @param expanding the aliases that it is inside of, whose names mean the columns there
 */
record Scope(Stage stage, Map<String, Resolved> parameters, Set<String> expanding, boolean isInLambda) {
    static Scope of(Stage stage) {
        return new Scope(stage, Map.of(), Set.of(), false);
    }

    Scope expanding(String alias, boolean seesParameters) {
        Set<String> more = new HashSet<>(expanding);
        more.add(alias);
        return new Scope(stage, seesParameters ? parameters : Map.of(), more, isInLambda);
    }

    /** The scope of arguments that an earlier stage of the SELECT computes. Lambda parameters are not visible there. */
    Scope earlier(Stage step) {
        return new Scope(step, Map.of(), expanding, false);
    }
}

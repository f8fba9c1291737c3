package dev.penstock.internal.analyze.step;

import org.jspecify.annotations.Nullable;

/** How far a SELECT has got where an expression stands. What is present collects the calls that are allowed there. */
public record Stage(
        @Nullable Expansions expansions,
        @Nullable Grouping grouping,
        @Nullable Windows windows) {
    /** One row gives one value. */
    public static final Stage ROW = new Stage(null, null, null);

    public Stage beforeGrouping() {
        return new Stage(expansions, null, null);
    }

    public Stage beforeWindows() {
        return new Stage(expansions, grouping, null);
    }

    /** Stands a key of GROUP BY in for an expression that is one. */
    public Resolved grouped(Resolved resolved) {
        return grouping == null ? resolved : grouping.substitute(resolved);
    }
}

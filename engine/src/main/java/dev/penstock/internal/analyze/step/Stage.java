package dev.penstock.internal.analyze.step;

import org.jspecify.annotations.Nullable;

/**
 * The kinds of call that a clause of a SELECT allows. Each component collects one kind, and is null where that kind is
 * not allowed.
 */
public record Stage(
        @Nullable Expansions expansions,
        @Nullable Grouping grouping,
        @Nullable Windows windows) {
    /** Allows no arrayJoin, aggregate or window function. */
    public static final Stage ROW = new Stage(null, null, null);

    public Stage beforeGrouping() {
        return new Stage(expansions, null, null);
    }

    public Stage beforeWindows() {
        return new Stage(expansions, grouping, null);
    }

    /** Replaces an expression that is a GROUP BY key with the key's variable. */
    public Resolved grouped(Resolved resolved) {
        return grouping == null ? resolved : grouping.substitute(resolved);
    }
}

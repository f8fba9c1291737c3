package dev.penstock.internal.sql.analyze.step;

import org.jspecify.annotations.Nullable;

/**
 * The kinds of call that a clause of a SELECT allows. Each component collects one kind, and is null where that kind is
 * not allowed.
 */
public record SelectStage(
        @Nullable RowExpandingCalls expansions,
        @Nullable GroupByCollector grouping,
        @Nullable WindowCallCollector windows) {
    /** Allows no arrayJoin, aggregate or window function. */
    public static final SelectStage ROW = new SelectStage(null, null, null);

    public SelectStage beforeGrouping() {
        return new SelectStage(expansions, null, null);
    }

    public SelectStage beforeWindows() {
        return new SelectStage(expansions, grouping, null);
    }

    /** Replaces an expression that is a GROUP BY key with the key's variable. */
    public ResolvedExpression grouped(ResolvedExpression resolved) {
        return grouping == null ? resolved : grouping.substitute(resolved);
    }
}

package dev.penstock.internal.sql.optimize;

import dev.penstock.internal.sql.function.FunctionContext;
import dev.penstock.internal.sql.plan.Plan;
import java.util.List;

/** Applies every rule once, in order. */
public final class Optimizer {
    private Optimizer() {}

    public static Plan optimize(Plan plan, FunctionContext environment) {
        List<Rule> rules = List.of(
                new UseAggregateProjections(environment),
                new BoundTopN(environment),
                new PruneScans(environment::evaluate),
                new LimitReads(environment.settings()),
                new TrimRemoteScans(),
                new BoundEndlessDistinct(environment::evaluate),
                new SkipByConditionCache(environment),
                new BoundLimitBy(environment::evaluate),
                new CountDistinctWithBitmaps(),
                new ReadListsInJava(),
                new DropUnusedColumns());
        Plan result = plan;
        for (Rule rule : rules) {
            result = rule.apply(result);
        }
        return result;
    }
}

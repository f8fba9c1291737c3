package dev.penstock.internal.optimize;

import dev.penstock.internal.function.Environment;
import dev.penstock.internal.plan.Plan;
import java.util.List;

/** Applies every rule once, in order. */
public final class Optimizer {
    private Optimizer() {}

    public static Plan optimize(Plan plan, Environment environment) {
        List<Rule> rules =
                List.of(new PruneScans(environment::evaluate), new CountDistinctWithBitmaps(), new DropUnusedColumns());
        Plan result = plan;
        for (Rule rule : rules) {
            result = rule.apply(result);
        }
        return result;
    }
}

package dev.penstock.internal.sql.optimize;

import dev.penstock.internal.sql.plan.Plan;

/** One rewrite of plans. To add a rule, implement this and list the class in {@link Optimizer}. */
public interface Rule {
    /**
     * Returns a plan with the same outputs and the same rows. A rule need not enter subqueries, which were optimized when
     * they were planned.
     */
    Plan apply(Plan plan);
}

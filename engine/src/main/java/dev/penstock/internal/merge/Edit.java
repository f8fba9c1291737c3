package dev.penstock.internal.merge;

import dev.penstock.internal.plan.Term;

/** A change to stored rows. A part in which it affects no row is left as it is. */
public interface Edit {
    /** The condition under which a row changes. */
    Term affects(PartRows rows);

    PartRows apply(PartRows rows);
}

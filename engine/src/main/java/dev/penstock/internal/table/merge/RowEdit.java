package dev.penstock.internal.table.merge;

import dev.penstock.internal.sql.plan.Term;

/** A change to stored rows. A part in which it affects no row is left as it is. */
public interface RowEdit {
    /** The condition under which a row changes. */
    Term affects(PartRows rows);

    PartRows apply(PartRows rows);
}

package dev.penstock.internal.table.input;

import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.Term.Variable;

/** Rows that know the order in which they were inserted. */
public interface SequencedInput extends TableInput {
    /** Greater for a later row. */
    Variable sequence();
}

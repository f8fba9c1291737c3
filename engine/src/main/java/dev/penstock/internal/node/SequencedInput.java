package dev.penstock.internal.node;

import dev.penstock.internal.analyze.Input;
import dev.penstock.internal.plan.Term.Variable;

/** Rows that know the order in which they were inserted. */
public interface SequencedInput extends Input {
    /** Greater for a later row. */
    Variable sequence();
}

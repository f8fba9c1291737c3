package dev.penstock.internal.function;

import dev.penstock.internal.plan.Term;

/** Gives a call its type and its computation, from the types of its arguments and the values of constant ones. */
public interface Binder {
    Term bind(Arguments arguments);
}

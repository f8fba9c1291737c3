package dev.penstock.internal.function;

import dev.penstock.internal.plan.Term;

/**
 * Turns a function call into a typed plan term, given the types of its arguments and the values of the constant ones.
 */
public interface Binder {
    Term bind(Arguments arguments);
}

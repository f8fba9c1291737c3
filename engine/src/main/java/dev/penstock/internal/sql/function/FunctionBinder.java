package dev.penstock.internal.sql.function;

import dev.penstock.internal.sql.plan.Term;

/**
 * Turns a function call into a typed plan term, given the types of its arguments and the values of the constant ones.
 */
public interface FunctionBinder {
    Term bind(Arguments arguments);
}

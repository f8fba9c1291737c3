package dev.penstock.internal.analyze;

import static dev.penstock.internal.error.ErrorCode.TOO_BIG_AST;
import static dev.penstock.internal.error.ErrorCode.TOO_DEEP_RECURSION;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.parse.Parser;
import java.util.function.Supplier;

/** Bounds the work on one statement, whose aliases and named queries can expand far beyond its text. */
final class Budget {
    private int elements;
    private int depth;

    <T> T spend(Supplier<T> step) {
        if (++elements > Parser.MAXIMUM_ELEMENTS) {
            throw new PenstockException(
                    TOO_BIG_AST, "The statement expands to more than " + Parser.MAXIMUM_ELEMENTS + " elements");
        }
        if (++depth > Parser.MAXIMUM_DEPTH) {
            throw new PenstockException(
                    TOO_DEEP_RECURSION,
                    "With its aliases expanded, the statement nests more than " + Parser.MAXIMUM_DEPTH
                            + " levels deep");
        }
        T result = step.get();
        depth--;
        return result;
    }
}

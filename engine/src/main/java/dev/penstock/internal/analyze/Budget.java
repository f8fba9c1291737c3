package dev.penstock.internal.analyze;

import static dev.penstock.internal.error.ErrorCode.TOO_BIG_AST;
import static dev.penstock.internal.error.ErrorCode.TOO_DEEP_RECURSION;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.parse.Parser;
import java.util.function.Supplier;

/** Bounds the work on one statement, whose aliases and named queries can expand far beyond its text. */
final class Budget {
    private static final int MAXIMUM_TABLES = 1000;
    private static final int CHARACTERS_PER_ELEMENT = 64;

    private long elements;
    private int tables;
    private int depth;

    <T> T spend(Supplier<T> step) {
        spendOnText(CHARACTERS_PER_ELEMENT);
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

    /** A long literal or subquery costs more than one element each time that it is used. */
    void spendOnText(int length) {
        elements += length / CHARACTERS_PER_ELEMENT;
        if (elements > Parser.MAXIMUM_ELEMENTS) {
            throw new PenstockException(
                    TOO_BIG_AST, "The statement expands to more than " + Parser.MAXIMUM_ELEMENTS + " elements");
        }
    }

    void spendOnTable() {
        if (++tables > MAXIMUM_TABLES) {
            throw new PenstockException(
                    TOO_BIG_AST, "The statement expands to more than " + MAXIMUM_TABLES + " SELECTs and joins");
        }
    }
}

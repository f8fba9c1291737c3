package dev.penstock.internal.sql.analyze;

import static dev.penstock.spi.ErrorCode.TOO_BIG_AST;
import static dev.penstock.spi.ErrorCode.TOO_DEEP_RECURSION;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.parse.Parser;
import java.util.function.Supplier;

/**
 * Limits the work of analyzing one statement, whose aliases and WITH queries can expand far beyond the size of its
 * text.
 */
final class AnalysisLimits {
    // DuckDB's time to plan grows faster than each of these, and doubles with each lambda inside another.
    private static final int MAXIMUM_SELECTS = 1000;
    private static final int MAXIMUM_JOINS = 100;
    private static final int MAXIMUM_CALLS = 20_000;
    private static final int MAXIMUM_LAMBDA_DEPTH = 8;
    private static final int MAXIMUM_CHAINED_SETS = 6;

    private static final int MAXIMUM_STEPS = 10_000;
    private static final int CHARACTERS_PER_ELEMENT = 64;

    private long elements;
    private int selects;
    private int joins;
    private int calls;
    private int chainedSets;
    private int steps;
    private int lambdaDepth;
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

    <T> T spendOnLambda(Supplier<T> body) {
        if (++lambdaDepth > MAXIMUM_LAMBDA_DEPTH) {
            throw new PenstockException(
                    TOO_DEEP_RECURSION, "The statement nests more than " + MAXIMUM_LAMBDA_DEPTH + " lambdas");
        }
        T result = body.get();
        lambdaDepth--;
        return result;
    }

    /** Each step of a recursive query is executed separately, so its cost is given back afterwards. */
    <T> T spendOnStep(Supplier<T> step) {
        require(++steps, MAXIMUM_STEPS, "steps of recursive queries");
        long elementsBefore = elements;
        int selectsBefore = selects;
        int joinsBefore = joins;
        int callsBefore = calls;
        int chainedSetsBefore = chainedSets;
        T result = step.get();
        elements = elementsBefore;
        selects = selectsBefore;
        joins = joinsBefore;
        calls = callsBefore;
        chainedSets = chainedSetsBefore;
        return result;
    }

    /** A long literal or subquery costs more than one element each time that it is used. */
    void spendOnText(int length) {
        elements += length / CHARACTERS_PER_ELEMENT;
        require(elements, Parser.MAXIMUM_ELEMENTS, "elements");
    }

    void spendOnSelect() {
        require(++selects, MAXIMUM_SELECTS, "SELECTs");
    }

    void spendOnJoin() {
        require(++joins, MAXIMUM_JOINS, "joins");
    }

    void spendOnCall() {
        require(++calls, MAXIMUM_CALLS, "calls and operators");
    }

    /**
     * Counts an IN whose left side also contains a subquery. That side is repeated in DuckDB's SQL, so a chain of them
     * grows exponentially.
     */
    void spendOnChainedSet() {
        require(++chainedSets, MAXIMUM_CHAINED_SETS, "uses of IN with a subquery on both sides");
    }

    private static void require(long count, int maximum, String what) {
        if (count > maximum) {
            throw new PenstockException(TOO_BIG_AST, "The statement expands to more than " + maximum + " " + what);
        }
    }
}

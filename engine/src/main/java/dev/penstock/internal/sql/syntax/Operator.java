package dev.penstock.internal.sql.syntax;

import java.util.Arrays;
import java.util.Optional;

/** The infix operators, with the functions that they stand for. A higher precedence binds more tightly. */
public enum Operator {
    OR("OR", "or", 3),
    AND("AND", "and", 4),
    EQUALS("=", "equals", 8),
    NOT_EQUALS("!=", "notEquals", 8),
    LESS("<", "less", 8),
    GREATER(">", "greater", 8),
    LESS_OR_EQUALS("<=", "lessOrEquals", 8),
    GREATER_OR_EQUALS(">=", "greaterOrEquals", 8),
    NOT_DISTINCT("<=>", "isNotDistinctFrom", 8),
    LIKE("LIKE", "like", 8),
    NOT_LIKE("NOT LIKE", "notLike", 8),
    ILIKE("ILIKE", "ilike", 8),
    NOT_ILIKE("NOT ILIKE", "notILike", 8),
    IN("IN", "in", 8),
    NOT_IN("NOT IN", "notIn", 8),
    PLUS("+", "plus", 10),
    MINUS("-", "minus", 10),
    MULTIPLY("*", "multiply", 11),
    DIVIDE("/", "divide", 11),
    MODULO("%", "modulo", 11);

    private final String spelling;
    private final String function;
    private final int precedence;

    Operator(String spelling, String function, int precedence) {
        this.spelling = spelling;
        this.function = function;
        this.precedence = precedence;
    }

    public static Optional<Operator> ofFunction(String name) {
        return Arrays.stream(values())
                .filter(operator -> operator.function.equals(name))
                .findFirst();
    }

    public String spelling() {
        return spelling;
    }

    public String function() {
        return function;
    }

    public int precedence() {
        return precedence;
    }
}

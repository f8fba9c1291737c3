package dev.penstock.internal.node;

import static dev.penstock.internal.error.ErrorCode.ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER;

import dev.penstock.internal.function.Parameter;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.type.Type;

/** The rule for a WHERE of a mutation or a TTL, and for a constraint. */
public final class Conditions {
    private Conditions() {}

    public static void require(Expression expression, Type type) {
        if (!Parameter.CONDITION.accepts().test(type.bare())) {
            throw expression
                    .place()
                    .error(ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER, "A condition must be a number, not " + type);
        }
    }
}

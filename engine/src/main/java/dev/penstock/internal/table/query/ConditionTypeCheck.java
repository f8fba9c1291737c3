package dev.penstock.internal.table.query;

import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER;

import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.syntax.Expression;

/** The rule for a WHERE of a mutation or a TTL, and for a constraint. */
public final class ConditionTypeCheck {
    private ConditionTypeCheck() {}

    public static void require(Expression expression, Type type) {
        if (!ParameterType.CONDITION.accepts().test(type.bare())) {
            throw expression
                    .place()
                    .error(ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER, "A condition must be a number, not " + type);
        }
    }
}

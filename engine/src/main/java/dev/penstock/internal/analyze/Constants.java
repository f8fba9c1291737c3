package dev.penstock.internal.analyze;

import static dev.penstock.internal.type.FloatType.FLOAT64;
import static dev.penstock.internal.type.IntegerType.UINT64;

import dev.penstock.internal.error.ErrorCode;
import dev.penstock.internal.function.Environment;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Literal;
import dev.penstock.internal.type.IntegerType;
import dev.penstock.internal.type.SimpleType;
import java.math.BigInteger;

/** Gives literals their types. An integer takes the narrowest that holds it. */
final class Constants {
    private Constants() {}

    static Constant of(Literal literal) {
        Object value = literal.value();
        if (value instanceof BigInteger number) {
            boolean negative = number.signum() < 0;
            return new Constant(IntegerType.of(number.bitLength() + (negative ? 1 : 0), negative), number.longValue());
        }
        if (value instanceof Boolean truth) {
            return new Constant(SimpleType.BOOL, truth ? 1L : 0L);
        }
        return value == null
                ? Constant.NULL
                : new Constant(value instanceof Double ? FLOAT64 : SimpleType.STRING, value);
    }

    /** The value of an expression that counts rows, such as a LIMIT. */
    static long count(Expression expression, Term term, Environment environment, ErrorCode code) {
        if (term.type().bare().isInteger()
                && term.traits().isConstant()
                && environment.evaluate(term) instanceof Long value) {
            if (value >= 0 || term.type().bare() == UINT64) {
                return value >= 0 ? value : Long.MAX_VALUE;
            }
        }
        throw expression.place().error(code, "Expected a constant whole number that is not negative");
    }
}

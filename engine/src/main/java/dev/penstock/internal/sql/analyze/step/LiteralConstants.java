package dev.penstock.internal.sql.analyze.step;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;

import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.sql.function.FunctionContext;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.spi.ErrorCode;
import java.math.BigInteger;

/** Gives literals their types. An integer takes the narrowest that holds it. */
public final class LiteralConstants {
    private LiteralConstants() {}

    public static Constant of(Literal literal) {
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
    public static long count(Expression expression, Term term, FunctionContext environment, ErrorCode code) {
        Object value = term.traits().isConstant() ? environment.evaluate(term) : null;
        if (value instanceof Long number
                && term.type().bare().isInteger()
                && (number >= 0 || term.type().bare() == UINT64)) {
            return number >= 0 ? number : Long.MAX_VALUE;
        }
        if (value instanceof Double number && number >= 0 && number == Math.rint(number)) {
            return number.longValue();
        }
        throw expression.place().error(code, "Expected a constant whole number that is not negative");
    }
}

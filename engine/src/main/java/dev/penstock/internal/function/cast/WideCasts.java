package dev.penstock.internal.function.cast;

import static dev.penstock.internal.error.ErrorCode.CANNOT_CONVERT_TYPE;

import dev.penstock.internal.error.DataException;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.type.SimpleType;
import dev.penstock.internal.type.Type;
import dev.penstock.internal.type.WideIntegerType;

/** Casts to and from integers of 128 and 256 bits. Types are bare. */
final class WideCasts {
    private WideCasts() {}

    static boolean applies(Type source, Type target) {
        return (source instanceof WideIntegerType && isCounterpart(target))
                || (target instanceof WideIntegerType && (isCounterpart(source) || NumberCasts.isCount(source)));
    }

    private static boolean isCounterpart(Type type) {
        return type.isNumber() || type instanceof WideIntegerType || type == SimpleType.UUID || type == SimpleType.IPV6;
    }

    static Term to(Type target, Term term) {
        Type source = term.type();
        return new Conversion(target, value -> {
                    if (value instanceof Double number && !Double.isFinite(number)) {
                        throw new DataException(
                                CANNOT_CONVERT_TYPE, "Cannot convert inf or nan to " + target + ". Use ifNotFinite");
                    }
                    return NumberValues.box(
                            target, NumberValues.exact(source, value).toBigInteger());
                })
                .of(term);
    }
}

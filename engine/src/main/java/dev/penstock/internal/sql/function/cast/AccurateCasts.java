package dev.penstock.internal.sql.function.cast;

import static dev.penstock.internal.base.type.SimpleType.DATE;
import static dev.penstock.internal.base.type.SimpleType.IPV4;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.spi.ErrorCode.DECIMAL_OVERFLOW;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;

/** Conversions that give NULL for a value that the target cannot hold, where CAST would change it. Types are bare. */
public final class AccurateCasts {
    private AccurateCasts() {}

    /**
     * Implements {@code toXOrDefault}, which takes the nearest date or time where {@code accurateCastOrNull} would wrap
     * around.
     */
    static Term saturating(Type target, Term given) {
        Term term = Terms.retypedKeepingConstant(given, given.type().bare());
        boolean saturates = (target == SimpleType.DATE || target.kind() == TypeKind.DATE_TIME)
                && (term.type().isDate() || term.type().kind() == TypeKind.DATE_TIME64);
        return accurateCastOrNull(target, saturates ? TimeCasts.saturated(target, term) : given);
    }

    /** Implements {@code accurateCastOrNull}, which has some rules of its own. The term may be Nullable. */
    static Term accurateCastOrNull(Type target, Term given) {
        Type result = new NullableType(target);
        Term term = Terms.retypedKeepingConstant(given, given.type().bare());
        Type source = term.type();
        if (isAlwaysNull(source, target)) {
            return Constant.defaultOf(result);
        }
        Term value = Terms.retypedKeepingConstant(orNull(target, term), result);
        if (!(target instanceof DecimalType decimal && NumberCasts.isCount(source))) {
            return value;
        }
        // ClickHouse goes on to the end of the Decimal's integer, so it does not give NULL there.

        return Terms.sql(
                result,
                "coalesce({0}, CASE WHEN " + fitsInteger(decimal, source) + " THEN {2} END)",
                value,
                NumberCasts.asNumber(term),
                Terms.failure(
                        target,
                        DECIMAL_OVERFLOW,
                        "A number has more digits than " + target + " holds. Use a wider type"));
    }

    /** SQL that tells whether the digits of {@code {1}} fit the integer in which ClickHouse holds a Decimal. */
    private static String fitsInteger(DecimalType decimal, Type source) {
        BigInteger end = BigInteger.ONE.shiftLeft(Byte.SIZE * FixedWidthValues.width(decimal) - 1);
        if (!source.isInteger()) {
            return "abs(CAST({1} AS DOUBLE)) < "
                    + end.doubleValue() / BoxedNumberConversions.powerOfTen(decimal.scale());
        }
        BigInteger one = BigInteger.TEN.pow(decimal.scale());
        BigInteger most = IntegerType.UINT64.maximum();
        return "CAST({1} AS HUGEINT) BETWEEN " + end.divide(one).min(most).negate() + " AND "
                + end.subtract(BigInteger.ONE).divide(one).min(most);
    }

    private static boolean isAlwaysNull(Type source, Type target) {
        return switch (source.kind()) {
            case NOTHING -> true;
            case BOOL, INTEGER -> target == SimpleType.IPV4;
            case WIDE_INTEGER -> target.isDecimal() || target == SimpleType.UUID || target == SimpleType.IPV6;
            case ENUM, INTERVAL -> target.isDecimal() || target.kind() == TypeKind.DATE_TIME64;
            default -> false;
        };
    }

    /** NULL gives NULL. */
    public static Term orNull(Type target, Term term) {
        Type source = term.type();
        if (source.equals(target)) {
            return Terms.retypedKeepingConstant(term, target.nullable());
        }
        if (source.isText() && target != SimpleType.STRING) {
            return Terms.retypedKeepingConstant(TextCasts.parseOrNull(target, term), target.nullable());
        }
        // Refuses types that have no conversion, even where there are no rows.
        Term plain = Casts.to(target, Variable.fresh(source));
        Conversion conversion = new Conversion(plain.type().nullable(), value -> {
            try {
                Object result = requireNonNull(((Constant) Casts.to(target, new Constant(source, value))).value());
                return isAccurate(source, value, target, result) ? result : null;
            } catch (DataException e) {
                return null;
            }
        });
        return source.isInteger() && target instanceof IntegerType
                ? conversion.of(term, "TRY_CAST({0} AS {type})")
                : conversion.of(term);
    }

    /** The value of a type that equals a number, if there is one. */
    public static Optional<Constant> equalNumber(Type target, Constant number) {
        Object value = requireNonNull(number.value());
        Object result = ((Constant) orNull(target, number)).value();
        return result != null && isSame(number.type(), value, target, result)
                ? Optional.of(new Constant(target, result))
                : Optional.empty();
    }

    private static boolean isAccurate(Type source, Object value, Type target, Object result) {
        if (source.kind() == TypeKind.INTERVAL && target.kind() == TypeKind.INTERVAL) {
            return Supertypes.find(List.of(source, target)).isPresent()
                    && Casts.to(source, new Constant(target, result)).equals(new Constant(source, value));
        }
        if (!source.isInteger() && source.kind() != TypeKind.WIDE_INTEGER && source.kind() != TypeKind.FLOAT) {
            return true;
        }
        double number = BoxedNumberConversions.toDouble(source, value);
        return switch (target.kind()) {
            case INTEGER, WIDE_INTEGER, FLOAT, IPV4 -> isSame(source, value, target, result);
            case DATE, DATE_TIME -> number >= 0 && number < 0x1p32;
            default -> true;
        };
    }

    /** A Decimal and a float are compared as floats, so that 0.1 equals 0.1. */
    private static boolean isSame(Type source, Object value, Type target, Object result) {
        double given = BoxedNumberConversions.toDouble(source, value);
        double made = BoxedNumberConversions.toDouble(target, result);
        boolean approximate =
                (value instanceof Double || result instanceof Double) && Types.scale(source) + Types.scale(target) > 0;
        if (approximate || !Double.isFinite(given) || !Double.isFinite(made)) {
            return given == made || (Double.isNaN(given) && Double.isNaN(made));
        }
        return BoxedNumberConversions.exact(source, value).compareTo(BoxedNumberConversions.exact(target, result)) == 0;
    }
}

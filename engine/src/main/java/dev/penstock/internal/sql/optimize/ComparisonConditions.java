package dev.penstock.internal.sql.optimize;

import static dev.penstock.internal.sql.plan.ScanCondition.ALWAYS;
import static dev.penstock.internal.sql.plan.ScanCondition.NEVER;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.UnscaledValues;
import dev.penstock.internal.base.column.ValueOrder;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.sql.function.cast.BoxedNumberConversions;
import dev.penstock.internal.sql.function.operator.ComparedConstants;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.ScanCondition.Bound;
import dev.penstock.internal.sql.plan.ScanCondition.In;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.syntax.Operator;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Turns comparisons of an expression with constants of any type into tests whose constants have the expression's own type. Where
 * no value of that type equals a constant, the test is rounded outward.
 */
record ComparisonConditions(RowExpression subject) {
    private static final BigDecimal DAY_SECONDS = BigDecimal.valueOf(86_400);

    /** A Date after 2106 wraps around when it is compared with a DateTime, as the first may east of Greenwich. */
    private static final long LAST_SAFE_DAY = 49_000;

    /** More than the relative error of a number's conversion to a float. */
    private static final BigDecimal ROUNDING_ERROR = new BigDecimal("1e-14");

    ScanCondition compare(Operator operator, Constant constant) {
        if (constant.value() == null) {
            return NEVER;
        }
        if (operator == Operator.NOT_EQUALS) {
            return in(List.of(constant), true);
        }
        boolean isUpper = operator == Operator.LESS || operator == Operator.LESS_OR_EQUALS;
        boolean isIncluded = operator != Operator.LESS && operator != Operator.GREATER;
        Optional<Object> equal = equalValue(constant);
        if (equal.isPresent()) {
            return operator == Operator.EQUALS
                    ? new In(subject, List.of(equal.get()), false)
                    : new Bound(subject, isUpper, equal.get(), isIncluded);
        }
        return operator == Operator.EQUALS
                ? ScanCondition.all(Stream.of(rounded(true, constant, true), rounded(false, constant, true)))
                : rounded(isUpper, constant, isIncluded);
    }

    ScanCondition in(List<Constant> members, boolean isNegated) {
        // IN tells the two zeros of a float apart, and a range does not.
        if (isNegated && subject.type().kind() == TypeKind.FLOAT) {
            return ALWAYS;
        }
        List<Object> values = new ArrayList<>();
        for (Constant member : members) {
            Optional<Object> equal = equalValue(member);
            if (equal.isEmpty() && member.value() != null) {
                return ALWAYS;
            }
            equal.ifPresent(values::add);
        }
        return ValueOrder.supports(subject.type()) ? new In(subject, values, isNegated) : ALWAYS;
    }

    /** The one value of the subject's type that equals the constant. Empty also where functions could differ about that. */
    private Optional<Object> equalValue(Constant given) {
        Type type = subject.type();
        Type source = given.type().bare();
        Object value = given.value();
        if (value == null || !ValueOrder.supports(type) || (value instanceof Double number && number.isNaN())) {
            return Optional.empty();
        }
        if (source.equals(type)
                || (source.isDateTime() && type.isDateTime() && Types.scale(source) == Types.scale(type))) {
            return Optional.of(value);
        }
        boolean isPadded = type instanceof FixedStringType fixed
                && source == SimpleType.STRING
                && ((Bytes) value).length() <= fixed.length();
        boolean isApproximate = (source.kind() == TypeKind.FLOAT && type.isDecimal())
                || (type.kind() == TypeKind.FLOAT && Types.scale(source) > 0);
        boolean isNumber = (source.isNumber() || source.isDecimal())
                && (type.isNumber() || type.isDateTime() || type.kind() == TypeKind.ENUM || type.isWideNumber());
        if (!isPadded && !(source.isText() && !type.isText()) && !(isNumber && !isApproximate)) {
            return Optional.empty();
        }
        return ComparedConstants.of(type, given)
                .map(Constant::value)
                .filter(equal -> !(equal instanceof Double number && number.isNaN()));
    }

    private ScanCondition rounded(boolean isUpper, Constant constant, boolean isIncluded) {
        Type type = subject.type();
        Type source = constant.type().bare();
        Object value = requireNonNull(constant.value());
        boolean isTime = (type.isDate() || type.isDateTime()) && (source.isDate() || source.isDateTime());
        if (!(isTime || (isCount(type) && (source.isNumber() || source.isDecimal())))
                || (value instanceof Double number && !Double.isFinite(number))
                || (source.isDate() && type.isDateTime() && ((Long) value < 1 || (Long) value > LAST_SAFE_DAY))) {
            return ALWAYS;
        }
        BigDecimal number =
                BoxedNumberConversions.exact(source, value).multiply(source.isDate() ? DAY_SECONDS : BigDecimal.ONE);
        BigDecimal error = error(source, number);
        BigDecimal limit = isUpper ? number.add(error) : number.subtract(error);
        if (type.kind() == TypeKind.FLOAT) {
            return new Bound(subject, isUpper, limit.doubleValue(), true);
        }
        BigDecimal unit = type.isDate() ? DAY_SECONDS : BigDecimal.ONE.movePointLeft(Types.scale(type));
        BigDecimal units = limit.divide(unit, 0, isUpper ? RoundingMode.FLOOR : RoundingMode.CEILING);
        boolean keepsLimit =
                isIncluded || error.signum() > 0 || units.multiply(unit).compareTo(limit) != 0;
        if (type instanceof DecimalType) {
            if (units.precision() <= DecimalType.WIDE_PRECISION) {
                return new Bound(subject, isUpper, UnscaledValues.box(type, units.toBigInteger()), keepsLimit);
            }
        } else if ((type == IntegerType.UINT64 ? IntegerType.UINT64 : IntegerType.INT64).holds(units.toBigInteger())) {
            return new Bound(subject, isUpper, units.longValue(), keepsLimit);
        }
        return isUpper == (units.signum() > 0) ? ALWAYS : NEVER;
    }

    private static boolean isCount(Type type) {
        return type.isNumber()
                || type.isDecimal()
                || type.isDateTime()
                || type.kind() == TypeKind.ENUM
                || type == SimpleType.IPV4;
    }

    /** How far the comparison may be from one of exact numbers. A date stands for its midnight in the zone of the time. */
    private BigDecimal error(Type source, BigDecimal number) {
        Type type = subject.type();
        if (type.isDate() != source.isDate()) {
            ZonedType time = (ZonedType) (type.isDate() ? source : type);
            return time.zone().normalized().equals(ZoneOffset.UTC) ? BigDecimal.ZERO : DAY_SECONDS;
        }
        return type.kind() == TypeKind.FLOAT || source.kind() == TypeKind.FLOAT
                ? number.abs().multiply(ROUNDING_ERROR)
                : BigDecimal.ZERO;
    }
}

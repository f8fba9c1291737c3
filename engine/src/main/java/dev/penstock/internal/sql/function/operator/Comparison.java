package dev.penstock.internal.sql.function.operator;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.AccurateCasts;
import dev.penstock.internal.sql.function.cast.BoxedNumberConversions;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.SortOrders;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.spi.TimeZones;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One of the six comparisons, between values of any two types. Where an operand hides a NULL, the result is NULL. */
enum Comparison {
    EQUALS("equals", "="),
    NOT_EQUALS("notEquals", "<>"),
    LESS("less", "<"),
    GREATER("greater", ">"),
    LESS_OR_EQUALS("lessOrEquals", "<="),
    GREATER_OR_EQUALS("greaterOrEquals", ">=");

    /** Decimals whose digits have at most so many bits all give different floats. */
    private static final int DISTINCT_FLOAT_BITS = 51;

    private final String function;
    private final String operator;

    Comparison(String function, String operator) {
        this.function = function;
        this.operator = operator;
    }

    FunctionDefinition row() {
        return scalar(function).takes(ANY, ANY).with(PROPAGATES_NULLS).by(this::bind);
    }

    private Term bind(Arguments arguments) {
        Term left = arguments.get(0);
        Term right = arguments.get(1);
        if (left.type() == SimpleType.NOTHING || right.type() == SimpleType.NOTHING) {
            return new Constant(UINT8, 0L);
        }
        if (left.type().isText() != right.type().isText()) {
            return left.type().isText()
                    ? mirrored().withText(right, left, arguments)
                    : withText(left, right, arguments);
        }
        return of(left, right, arguments);
    }

    private Comparison mirrored() {
        return switch (this) {
            case LESS -> GREATER;
            case GREATER -> LESS;
            case LESS_OR_EQUALS -> GREATER_OR_EQUALS;
            case GREATER_OR_EQUALS -> LESS_OR_EQUALS;
            case EQUALS, NOT_EQUALS -> this;
        };
    }

    private boolean isOrdering() {
        return this != EQUALS && this != NOT_EQUALS;
    }

    /** Constant text is read as a value of the other side's type. */
    private Term withText(Term value, Term text, Arguments arguments) {
        if (!text.traits().isConstant()) {
            Type common = Supertypes.of(List.of(value.type(), text.type()));
            return plain(Casts.to(common, value), Casts.to(common, text));
        }
        Object given = arguments.environment().evaluate(text);
        if (given == null) {
            return Terms.condition("CAST(NULL AS BOOLEAN)");
        }
        return ComparedConstants.of(value.type(), new Constant(text.type(), given))
                .map(constant -> of(value, constant, arguments))
                .orElseGet(() ->
                        Terms.condition("CASE WHEN {0} IS NOT NULL THEN " + (this == NOT_EQUALS) + " END", value));
    }

    private Term of(Term left, Term right, Arguments arguments) {
        Type first = left.type();
        Type second = right.type();
        if (first instanceof TupleType one && second instanceof TupleType other) {
            if (one.elements().size() != other.elements().size()) {
                throw arguments.illegalTypes();
            }
            return ofTuples(left, right, one.elements().size(), arguments);
        }
        if (first.isText()) {
            return ofTexts(left, right);
        }
        if (isTime(first) && isTime(second)) {
            return ofTimes(left, right);
        }
        if (first.kind() == second.kind() && (first == SimpleType.UUID || first instanceof JsonType) && isOrdering()) {
            return plain(SortOrders.key(left), SortOrders.key(right));
        }
        if (first.kind() == TypeKind.INTERVAL && second.kind() == TypeKind.INTERVAL) {
            Type unit = Supertypes.of(List.of(first, second));
            return plain(Casts.to(unit, left), Casts.to(unit, right));
        }
        if (isCount(first)
                && isCount(second)
                && (first.isNumber()
                        || second.isNumber()
                        || first.isDecimal()
                        || second.isDecimal()
                        || first.kind() == second.kind())) {
            return ofNumbers(left, right);
        }

        Type common = Supertypes.find(List.of(first, second))
                .filter(type -> !type.isNumber())
                .orElseThrow(arguments::illegalTypes);
        return plain(Casts.to(common, left), Casts.to(common, right));
    }

    private static boolean isTime(Type type) {
        return type.isDate() || type.isDateTime();
    }

    private static boolean isCount(Type type) {
        return type.isNumber()
                || type.isDateTime()
                || Set.of(TypeKind.WIDE_INTEGER, TypeKind.WIDE_DECIMAL, TypeKind.ENUM, TypeKind.IPV4, TypeKind.INTERVAL)
                        .contains(type.kind());
    }

    private Term plain(Term left, Term right) {
        return Terms.condition("{0} " + operator + " {1}", left, right);
    }

    /** Next to a FixedString, zero bytes at the end do not count. */
    private Term ofTexts(Term left, Term right) {
        if (left.type().equals(right.type())) {
            return plain(left, right);
        }
        if (left.type() instanceof FixedStringType fixed
                && right instanceof Constant constant
                && constant.value() instanceof Bytes text
                && text.length() <= fixed.length()) {
            return plain(left, Casts.to(fixed, right));
        }
        return Terms.condition("rtrim({0}, chr(0)) " + operator + " rtrim({1}, chr(0))", left, right);
    }

    /** A date stands for its midnight in the zone of the time, except that a Date32 ignores that of a DateTime. */
    private Term ofTimes(Term left, Term right) {
        if (left.type().isDate() && right.type().isDate()) {
            return plain(left, right);
        }
        if (left.type().isDate()) {
            return mirrored().ofTimes(right, left);
        }
        boolean zoned = left.type().kind() == TypeKind.DATE_TIME64 || right.type() == SimpleType.DATE;
        ZoneId zone = zoned ? ((ZonedType) left.type()).zone() : TimeZones.current();
        boolean narrow = left.type().kind() == TypeKind.DATE_TIME
                && right.type() == SimpleType.DATE
                && !left.traits().isConstant();
        Term other = right.type().isDate()
                ? Casts.to(narrow ? new DateTimeType(zone) : new DateTime64Type(0, zone), right)
                : right;
        int first = Types.scale(left.type());
        int second = Types.scale(other.type());
        if (first > 6 == second > 6) {
            return plain(left, other);
        }
        Type common = new DateTime64Type(Math.max(first, second), null);
        return plain(Casts.to(common, left), Casts.to(common, other));
    }

    /** A constant takes the type of the other side if it can, so that a scan can filter by the bare column. */
    private Term ofNumbers(Term left, Term right) {
        if (left instanceof Constant && !(right instanceof Constant)) {
            return mirrored().ofNumbers(right, left);
        }
        Term other = right instanceof Constant constant
                        && (constant.type().isNumber() || constant.type().isDecimal())
                ? AccurateCasts.equalNumber(left.type(), constant)
                        .filter(equal -> !equalsSeveralDecimals(constant, equal))
                        .<Term>map(equal -> equal)
                        .orElse(right)
                : right;
        if (left.type().equals(other.type())) {
            return left.type().kind() == TypeKind.FLOAT ? ofFloats(left, other) : plain(left, other);
        }
        Term first = Casts.asNumber(left);
        Term second = Casts.asNumber(other);
        boolean hasFloat =
                first.type().kind() == TypeKind.FLOAT || second.type().kind() == TypeKind.FLOAT;
        if (first.type() instanceof WideIntegerType || second.type() instanceof WideIntegerType) {
            return ofWideNumbers(first, second);
        }
        if (!hasFloat) {
            return first.type().isWideNumber() || second.type().isWideNumber()
                    ? ofWideNumbers(first, second)
                    : plain(first, second);
        }
        Term rounded = ofFloats(Casts.to(FLOAT64, first), Casts.to(FLOAT64, second));
        if (Stream.of(first, second).noneMatch(term -> term.type() == INT64 || term.type() == UINT64)) {
            return rounded;
        }
        // Rounding keeps the order of different values, but may make them equal.
        return Terms.condition(
                "CASE WHEN CAST({0} AS DOUBLE) = CAST({1} AS DOUBLE) THEN CAST({0} AS HUGEINT) " + operator
                        + " CAST({1} AS HUGEINT) ELSE {2?} END",
                first,
                second,
                rounded);
    }

    /** A Decimal is compared with a float as a float, to which neighbouring Decimals of many digits round alike. */
    private static boolean equalsSeveralDecimals(Constant given, Constant equal) {
        return given.type().kind() == TypeKind.FLOAT
                && equal.type().isDecimal()
                && BoxedNumberConversions.unscaled(equal.type(), requireNonNull(equal.value()))
                                .bitLength()
                        > DISTINCT_FLOAT_BITS;
    }

    /** Compares the sign of the difference, which is nan where an operand is, with zero. */
    private Term ofWideNumbers(Term left, Term right) {
        Kernel sign = values ->
                Stream.of(values).anyMatch(value -> value instanceof Double number && !Double.isFinite(number))
                        ? BoxedNumberConversions.toDouble(left.type(), values[0])
                                - BoxedNumberConversions.toDouble(right.type(), values[1])
                        : (double) BoxedNumberConversions.exact(left.type(), values[0])
                                .compareTo(BoxedNumberConversions.exact(right.type(), values[1]));
        return Terms.let(Terms.java(FLOAT64, sign, left, right), value -> ofFloats(value, Constant.defaultOf(FLOAT64)));
    }

    /** DuckDB takes nan for the greatest number and for equal to itself, where it should compare with nothing. */
    private Term ofFloats(Term left, Term right) {
        if (this == GREATER || this == GREATER_OR_EQUALS) {
            return mirrored().ofFloats(right, left);
        }
        if (right instanceof Constant constant && constant.value() instanceof Double number && !number.isNaN()) {
            return plain(left, right);
        }
        return Terms.condition(
                this == NOT_EQUALS
                        ? "{0} <> {1} OR (isnan({0}) AND isnan({1}))"
                        : "{0} " + operator + " {1} AND (NOT isnan({1}) OR {0} IS NULL)",
                left,
                right);
    }

    private Term ofTuples(Term left, Term right, int size, Arguments arguments) {
        Term result = arguments.call(function, Casts.element(left, size - 1), Casts.element(right, size - 1));
        for (int i = size - 2; i >= 0; i--) {
            Term first = Casts.element(left, i);
            Term second = Casts.element(right, i);
            if (isOrdering()) {
                Comparison strict = this == LESS || this == LESS_OR_EQUALS ? LESS : GREATER;
                result = arguments.call(
                        "or",
                        arguments.call(strict.function, first, second),
                        arguments.call("and", arguments.call("equals", first, second), result));
            } else {
                result = arguments.call(this == EQUALS ? "and" : "or", arguments.call(function, first, second), result);
            }
        }
        return result.type().bare() == SimpleType.NOTHING ? Constant.defaultOf(UINT8.nullable()) : result;
    }
}

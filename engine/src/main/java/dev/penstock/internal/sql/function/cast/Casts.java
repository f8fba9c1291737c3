package dev.penstock.internal.sql.function.cast;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.spi.ErrorCode.CANNOT_CONVERT_TYPE;
import static dev.penstock.spi.ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN;
import static dev.penstock.spi.ErrorCode.DECIMAL_OVERFLOW;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.DynamicType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.VariantType;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.sql.aggregate.LegacyStates;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts a term to a type, as CAST does. A {@link Constant} always gives a constant. */
public final class Casts {
    private Casts() {}

    public static Term to(Type target, Term term) {
        Type source = term.type();
        if (target.bare().isDynamic()) {
            return Terms.retypedKeepingConstant(DynamicCasts.wrap(target.bare(), term), target);
        }
        if (source.bare().isDynamic()) {
            return DynamicCasts.unwrap(target, term);
        }
        if (source.bare() == SimpleType.NOTHING && (target.isNullable() || !source.isNullable())) {
            return Constant.defaultOf(target);
        }
        if (source.isNullable() && !target.isNullable()) {
            return source.bare() == SimpleType.NOTHING ? refuseNull(target, term) : to(target, present(target, term));
        }
        if (term instanceof Constant constant && constant.value() == null) {
            return Constant.defaultOf(target);
        }
        Term value = Terms.retypedKeepingConstant(term, source.bare());
        if (source.bare().equals(target.bare())) {
            return Terms.retypedKeepingConstant(term, target);
        }
        if (source.bare() instanceof AggregateFunctionType
                && target.bare() instanceof AggregateFunctionType state
                && state.isInterchangeableWith(source.bare())) {
            return Terms.retypedKeepingConstant(LegacyStates.cast(value, state), target);
        }
        boolean orNull = source.bare().isText()
                && target.isNullable()
                && target.bare() != SimpleType.STRING
                && target.bare() != SimpleType.BOOL
                && target.bare().kind() != TypeKind.ENUM;
        return Terms.retypedKeepingConstant(
                orNull ? TextCasts.parse(target.withoutLowCardinality(), value) : bare(target.bare(), value), target);
    }

    public static List<Term> each(Type target, List<Term> terms) {
        return terms.stream().map(term -> to(target, term)).toList();
    }

    /** The array, map or tuple that holds some terms, which must all be constants. */
    public static Constant constantOf(Type type, List<Term> constants) {
        return new Constant(
                type,
                constants.stream()
                        .<@Nullable Object>map(element -> ((Constant) element).value())
                        .toList());
    }

    /** The supertype of some terms. A UInt64 literal counts as an Int64 where only that gives them one. */
    public static Type commonType(List<? extends Term> terms) {
        return findCommonType(terms)
                .orElseGet(() -> Supertypes.of(terms.stream().map(Term::type).toList()));
    }

    /** If the terms at some positions have no common type, it makes them one Variant of their types. The others stay. */
    public static List<Term> withCommonType(List<? extends Term> terms, IntPredicate positions) {
        List<Term> result = new ArrayList<>(terms);
        List<Term> chosen = IntStream.range(0, terms.size())
                .filter(positions)
                .mapToObj(result::get)
                .toList();
        // As in ClickHouse, intervals of months and of days stay an error.
        if (findCommonType(chosen).isEmpty()
                && !chosen.stream().allMatch(term -> term.type().bare().kind() == TypeKind.INTERVAL)) {
            Type variant = new VariantType(
                    chosen.stream().map(term -> term.type().bare()).toList());
            // A cast straight to the Variant would look for another type in a string's text.
            IntStream.range(0, terms.size())
                    .filter(positions)
                    .forEach(i -> result.set(
                            i, Terms.retypedKeepingConstant(to(DynamicType.DYNAMIC, terms.get(i)), variant)));
        }
        return result;
    }

    private static Optional<Type> findCommonType(List<? extends Term> terms) {
        return Supertypes.find(terms.stream().map(Term::type).toList())
                .or(() -> Supertypes.find(terms.stream()
                        .map(term -> term instanceof Constant constant
                                        && constant.type() == UINT64
                                        && constant.value() instanceof Long value
                                        && value >= 0
                                ? INT64
                                : term.type())
                        .toList()));
    }

    /** The integer or Decimal that a bare Bool, Enum, IPv4, interval, date or time counts. Numbers stay as they are. */
    public static Term asNumber(Term term) {
        return NumberCasts.asNumber(term);
    }

    /** As {@link Terms#element}, but a constant gives a constant. */
    public static Term element(Term tuple, int index) {
        return tuple instanceof Constant constant && constant.value() instanceof List<?> values
                ? new Constant(Terms.element(tuple, index).type(), values.get(index))
                : Terms.element(tuple, index);
    }

    /** SQL that keeps the low bits of a HUGEINT, since DuckDB's own casts refuse what does not fit. */
    public static String wrapping(String sql, IntegerType type) {
        BigInteger mask = type.maximum().subtract(type.minimum());
        return type.signed()
                ? "(((%s + %s) & %s) - %2$s)".formatted(sql, type.minimum().negate(), mask)
                : "(" + sql + " & " + mask + ")";
    }

    /** What is less than a whole unit is cut off. */
    private static long inUnit(IntervalType unit, IntervalType given, long count) {
        if (unit.compareTo(given) > 0) {
            return count / (unit.nanoseconds() / given.nanoseconds());
        }
        try {
            return Math.multiplyExact(count, given.nanoseconds() / unit.nanoseconds());
        } catch (ArithmeticException e) {
            throw new DataException(
                    DECIMAL_OVERFLOW,
                    "An " + given + " of " + count + " is too long for an " + unit
                            + ". Use units that lie closer together");
        }
    }

    private static Term present(Type target, Term term) {
        Type bare = term.type().bare();
        if (term instanceof Constant constant && constant.value() != null) {
            return Terms.retypedKeepingConstant(term, bare);
        }
        return Terms.sql(bare, "coalesce({0}, {1})", term, Terms.retyped(refuseNull(target, term), bare));
    }

    private static Term refuseNull(Type target, Term term) {
        String message = "Cannot convert NULL to " + target + ", which is not Nullable";
        if (term instanceof Constant) {
            throw new DataException(
                    term.type().bare() == SimpleType.NOTHING
                            ? CANNOT_CONVERT_TYPE
                            : CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
                    message);
        }
        return Terms.failure(
                term.type().bare() == SimpleType.NOTHING ? target : term.type().bare(),
                CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
                message);
    }

    /** Between different bare types. Where the term hides a NULL, so does the result. */
    private static Term bare(Type target, Term term) {
        Type source = term.type();
        if (target == SimpleType.STRING) {
            return TextCasts.print(term);
        }
        if (source.isText()) {
            return TextCasts.parse(target, term);
        }
        if (target instanceof JsonType || source instanceof JsonType) {
            return DynamicCasts.document(target, term);
        }
        if (target.isContainer()) {
            return ContainerCasts.to(target, term);
        }
        if (target instanceof WideIntegerType && source == SimpleType.IPV4) {
            return to(target, asNumber(term));
        }
        if (WideCasts.applies(source, target)) {
            return WideCasts.to(target, term);
        }
        if (source instanceof DecimalType decimal && decimal.isWide() && target.isDateTime()) {
            return to(target, to(new DecimalType(DecimalType.MAXIMUM_PRECISION, Types.scale(target)), term));
        }
        boolean counts = NumberCasts.isCount(source);
        boolean address = source == SimpleType.IPV4;
        if ((target.isNumber() || target.isDecimal())
                && (counts || source.isDecimal() || (address && (target == UINT32 || target == UINT64)))) {
            return NumberCasts.to(target, term);
        }
        if ((target.isDate() || target.isDateTime()) && counts) {
            return TimeCasts.to(target, term);
        }
        if (target instanceof EnumType type && (source.isNumber() || source.kind() == TypeKind.ENUM)) {
            return EnumAndAddressCasts.toEnum(type, source.kind() == TypeKind.ENUM ? term : to(INT64, term));
        }
        if (target instanceof IntervalType unit && source instanceof IntervalType given) {
            return new Conversion(unit, count -> inUnit(unit, given, (Long) count)).of(term);
        }
        if (target.kind() == TypeKind.INTERVAL && source.isNumber()) {
            return Terms.retypedKeepingConstant(to(INT64, term), target);
        }
        if (target == SimpleType.IPV4
                && source.isInteger()
                && !IntegerType.of(source).signed()) {
            return Terms.retypedKeepingConstant(to(UINT32, term), target);
        }
        if (target == SimpleType.IPV4 && source == SimpleType.IPV6) {
            return EnumAndAddressCasts.toIpv4(term);
        }
        if (target == SimpleType.IPV6 && address) {
            return EnumAndAddressCasts.toIpv6(term);
        }
        if (target instanceof FixedStringType && source.kind() == TypeKind.ENUM) {
            return to(target, TextCasts.print(term));
        }
        throw new PenstockException(
                source.isContainer()
                        ? ILLEGAL_TYPE_OF_ARGUMENT
                        : target instanceof AggregateFunctionType ? CANNOT_CONVERT_TYPE : NOT_IMPLEMENTED,
                "Cannot convert " + source + " to " + target);
    }
}

package dev.penstock.internal.function.cast;

import static dev.penstock.internal.error.ErrorCode.CANNOT_CONVERT_TYPE;
import static dev.penstock.internal.error.ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.column.Column;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.plan.Kernel;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.text.ValueParser;
import dev.penstock.internal.text.ValueParsers;
import dev.penstock.internal.text.ValuePrinter;
import dev.penstock.internal.text.ValuePrinters;
import dev.penstock.internal.type.ArrayType;
import dev.penstock.internal.type.IntegerType;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.SimpleType;
import dev.penstock.internal.type.Type;
import java.math.BigInteger;

/** Converts a term to a type. */
public final class Casts {
    private Casts() {}

    public static Term to(Type target, Term term) {
        Type source = term.type();
        if (source.withoutLowCardinality().equals(target.withoutLowCardinality())) {
            return term instanceof Constant constant
                    ? new Constant(target, constant.value())
                    : Terms.retyped(term, target);
        }
        if (source.bare() == SimpleType.NOTHING && (target.isNullable() || !source.isNullable())) {
            return Constant.defaultOf(target);
        }
        if (source.isNullable()) {
            Term otherwise = target.isNullable()
                    ? Constant.defaultOf(target)
                    : Terms.failure(
                            target,
                            CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
                            "Cannot convert NULL to " + target + ", which is not Nullable");
            return Terms.let(
                    term,
                    value -> Terms.sql(
                            target,
                            "CASE WHEN {0} IS NULL THEN {1} ELSE {2} END",
                            value,
                            otherwise,
                            to(target.bare(), Terms.retyped(value, source.bare()))));
        }
        Term converted =
                source.bare().equals(target.bare()) ? term : bare(target.bare(), Terms.retyped(term, source.bare()));
        return converted instanceof Constant constant
                ? new Constant(target, constant.value())
                : Terms.retyped(converted, target);
    }

    private static Term bare(Type target, Term term) {
        Type source = term.type();
        if (source.isText() && target != SimpleType.STRING) {
            return parse(target, term);
        }
        if (target == SimpleType.STRING) {
            return print(term);
        }
        if (source.isInteger() && target instanceof IntegerType integer) {
            if (term instanceof Constant constant) {
                return new Constant(target, integer.wrap((Long) requireNonNull(constant.value())));
            }
            return integer.holds(IntegerType.of(source))
                    ? Terms.sql(target, "{0}", term)
                    : Terms.sql(target, wrapping("CAST({0} AS HUGEINT)", integer), term);
        }
        if (source.isNumber() && target.kind() == Kind.FLOAT) {
            return Terms.sql(target, "{0}", term);
        }
        if (source.isInteger() && target.kind() == Kind.DATE_TIME) {
            return Terms.sql(target, "make_timestamp(CAST({0} AS BIGINT) * 1000000)", term);
        }
        if (source.kind() == Kind.DATE_TIME && target.isDateTime()) {
            return Terms.sql(target, "{0}", term);
        }
        if (source instanceof ArrayType && target instanceof ArrayType array) {
            return Terms.mapElements(term, element -> to(array.element(), element));
        }
        throw new PenstockException(CANNOT_CONVERT_TYPE, "Cannot convert " + source + " to " + target);
    }

    /** SQL that keeps the low bits of a HUGEINT, since DuckDB's own casts refuse what does not fit. */
    public static String wrapping(String sql, IntegerType type) {
        BigInteger mask = type.maximum().subtract(type.minimum());
        return type.signed()
                ? "(((%s + %s) & %s) - %2$s)".formatted(sql, type.minimum().negate(), mask)
                : "(" + sql + " & " + mask + ")";
    }

    private static Term parse(Type target, Term text) {
        ValueParser parser = ValueParsers.forCast(target);
        return compute(target, text, arguments -> {
            Bytes bytes = (Bytes) arguments[0];
            Column column = Column.of(target);
            parser.parse(bytes.array(), 0, bytes.length(), column);
            return column.get(0);
        });
    }

    private static Term print(Term term) {
        Type source = term.type();
        if (source.kind() == Kind.INTEGER) {
            return Terms.sql(SimpleType.STRING, "{0}", term);
        }
        ValuePrinter printer = ValuePrinters.plain(source);
        return compute(SimpleType.STRING, term, arguments -> {
            Column column = Column.of(source);
            column.append(arguments[0]);
            return printer.toBytes(column, 0);
        });
    }

    private static Term compute(Type target, Term term, Kernel kernel) {
        if (term instanceof Constant constant && constant.value() != null) {
            return new Constant(target, kernel.compute(new Object[] {constant.value()}));
        }
        return Terms.java(target, kernel, term);
    }
}

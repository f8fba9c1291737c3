package dev.penstock.internal.sql.function.math;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.PARAMETER_OUT_OF_BOUND;

import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;

/** Functions of the bits of integers. Two operands meet in the wider of their types, signed if either is. */
public final class BitFunctions {
    private static final ParameterType BITS =
            new ParameterType("Integer", type -> type.isInteger() || type == SimpleType.IPV4);

    public static final List<FunctionDefinition> ROWS = List.of(
            bitwise("bitAnd", "{0} & {1}"),
            bitwise("bitOr", "{0} | {1}"),
            bitwise("bitXor", "xor({0}, {1})"),
            scalar("bitNot")
                    .takes(BITS)
                    .with(PROPAGATES_NULLS)
                    .by(arguments -> Terms.sql(typeOf(arguments, 0), "~{0}", Casts.asNumber(arguments.get(0)))),
            shift("bitShiftLeft", true),
            shift("bitShiftRight", false),
            rotation("bitRotateLeft", 1),
            rotation("bitRotateRight", -1),
            scalar("bitTest").takes(BITS, INTEGER).by(arguments -> test(arguments, " AND ")),
            scalar("bitTestAll").takes(BITS, INTEGER).repeated(INTEGER).by(arguments -> test(arguments, " AND ")),
            scalar("bitTestAny").takes(BITS, INTEGER).repeated(INTEGER).by(arguments -> test(arguments, " OR ")),
            scalar("bitCount")
                    .takes(BITS)
                    .by(arguments -> Terms.sql(
                            UINT8,
                            "bit_count({0})",
                            Casts.to(
                                    IntegerType.of(typeOf(arguments, 0).bits(), true),
                                    Casts.asNumber(arguments.get(0))))),
            scalar("bitHammingDistance")
                    .takes(INTEGER, INTEGER)
                    .by(arguments -> arguments.call(
                            "bitCount", arguments.call("bitXor", Casts.to(INT64, arguments.get(0)), arguments.get(1)))),
            scalar("byteSwap").takes(INTEGER).with(ANY_CASE).by(arguments -> {
                IntegerType type = typeOf(arguments, 0);
                return Terms.java(
                        type,
                        values -> type.wrap(Long.reverseBytes((Long) values[0]) >>> (Long.SIZE - type.bits())),
                        arguments.get(0));
            }));

    private BitFunctions() {}

    private static IntegerType typeOf(Arguments arguments, int index) {
        return (IntegerType) Casts.asNumber(arguments.get(index)).type();
    }

    private static IntegerType common(Arguments arguments) {
        IntegerType left = typeOf(arguments, 0);
        IntegerType right = typeOf(arguments, 1);
        return IntegerType.of(Math.max(left.bits(), right.bits()), left.signed() || right.signed());
    }

    private static Term operand(Arguments arguments, int index) {
        return Casts.to(common(arguments), Casts.asNumber(arguments.get(index)));
    }

    private static FunctionDefinition bitwise(String name, String sql) {
        return scalar(name)
                .takes(BITS, BITS)
                .with(PROPAGATES_NULLS)
                .by(arguments -> Terms.sql(common(arguments), sql, operand(arguments, 0), operand(arguments, 1)));
    }

    /** A shift by the width of the first operand, or more, gives zero. */
    private static FunctionDefinition shift(String name, boolean left) {
        return scalar(name).takes(BITS, INTEGER).by(arguments -> {
            IntegerType type = common(arguments);
            String shifted = left
                    ? Casts.wrapping("(CAST({0} AS HUGEINT) * (CAST(1 AS HUGEINT) << {1}))", type)
                    : "{0} >> CAST({1} AS {type})";
            return Terms.sql(
                    type,
                    "CASE WHEN {1} < 0 THEN {2} WHEN {1} >= "
                            + typeOf(arguments, 0).bits() + " THEN 0 ELSE " + shifted + " END",
                    operand(arguments, 0),
                    Casts.asNumber(arguments.get(1)),
                    Terms.failure(
                            type, ARGUMENT_OUT_OF_BOUND, "Function " + name + " cannot shift by a negative number"));
        });
    }

    /** A rotation to the right is one to the left by the opposite count. */
    private static FunctionDefinition rotation(String name, int sign) {
        return scalar(name).takes(BITS, INTEGER).by(arguments -> {
            IntegerType type = common(arguments);
            IntegerType unsigned = IntegerType.of(type.bits(), false);
            Kernel rotate = values -> {
                long bits = unsigned.wrap((Long) values[0]);
                int places = Math.floorMod(sign * (Long) values[1], type.bits());
                return type.wrap(bits << places | bits >>> (type.bits() - places));
            };
            return Terms.java(type, rotate, operand(arguments, 0), arguments.get(1));
        });
    }

    private static Term test(Arguments arguments, String connective) {
        int last = typeOf(arguments, 0).bits() - 1;
        Term failure = Terms.failure(UINT8, PARAMETER_OUT_OF_BOUND, "The position of a bit must be from 0 to " + last);
        List<Term> tests = arguments.all().stream()
                .skip(1)
                .map(position -> Terms.condition(
                        "CASE WHEN {1} BETWEEN 0 AND " + last
                                + " THEN ({0} >> CAST({1} AS TINYINT)) & 1 = 1 ELSE {2?} END",
                        Casts.asNumber(arguments.get(0)),
                        Casts.asNumber(position),
                        failure))
                .toList();
        return Terms.condition(UINT8, Terms.holes(tests.size(), "{%d?}", connective), tests);
    }
}

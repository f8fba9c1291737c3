package dev.penstock.internal.sql.function.math;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.PARAMETER_OUT_OF_BOUND;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernels;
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
                return Terms.kernel(
                        type,
                        Kernels.longToLong(bits -> type.wrap(Long.reverseBytes(bits) >>> (Long.SIZE - type.bits()))),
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
            int width = typeOf(arguments, 0).bits();
            boolean countIsSigned = typeOf(arguments, 1).signed();
            ColumnKernel kernel = Kernels.longsToLong((bits, places) -> {
                if (places < 0 && countIsSigned) {
                    throw new DataException(
                            ARGUMENT_OUT_OF_BOUND, "Function " + name + " cannot shift by a negative number");
                }
                if (places < 0 || places >= width) {
                    return 0;
                }
                return left ? type.wrap(bits << places) : type.signed() ? bits >> places : bits >>> places;
            });
            return Terms.kernel(type, kernel, operand(arguments, 0), Casts.asNumber(arguments.get(1)));
        });
    }

    /** A rotation to the right is one to the left by the opposite count. */
    private static FunctionDefinition rotation(String name, int sign) {
        return scalar(name).takes(BITS, INTEGER).by(arguments -> {
            IntegerType type = common(arguments);
            IntegerType unsigned = IntegerType.of(type.bits(), false);
            ColumnKernel rotate = Kernels.longsToLong((value, count) -> {
                long bits = unsigned.wrap(value);
                int places = (int) (sign * count) & (type.bits() - 1);
                return type.wrap(bits << places | bits >>> (type.bits() - places));
            });
            return Terms.kernel(type, rotate, operand(arguments, 0), arguments.get(1));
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

package dev.penstock.internal.sql.function.operator;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionBinder;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.BoxedNumberConversions;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Arithmetic where an operand has 128 or 256 bits. It wraps around at the wider operand, and runs in Java. */
public final class WideArithmetic {
    private static final ParameterType WIDE = new ParameterType("Int128", WideIntegerType.class::isInstance);
    private static final ParameterType WHOLE =
            new ParameterType("Integer", type -> type.isInteger() || type instanceof WideIntegerType);
    private static final ParameterType DIVISOR =
            new ParameterType("Number", type -> WHOLE.accepts().test(type) || type.kind() == TypeKind.FLOAT);

    public static final List<FunctionDefinition> ROWS = Stream.of(
                    binary("plus", WideArithmetic::common, BigInteger::add),
                    binary("minus", (left, right) -> signed(common(left, right)), BigInteger::subtract),
                    binary("multiply", WideArithmetic::common, BigInteger::multiply),
                    either("intDiv", WHOLE, WideArithmetic::quotient),
                    either("modulo", WHOLE, WideArithmetic::remainder),
                    binary("bitAnd", WideArithmetic::common, BigInteger::and),
                    binary("bitOr", WideArithmetic::common, BigInteger::or),
                    binary("bitXor", WideArithmetic::common, BigInteger::xor),
                    either(
                            "divide",
                            DIVISOR,
                            arguments -> arguments.call(
                                    "divide",
                                    Casts.to(FLOAT64, arguments.get(0)),
                                    Casts.to(FLOAT64, arguments.get(1)))),
                    Stream.of(
                            shift("bitShiftLeft", BigInteger::shiftLeft),
                            shift("bitShiftRight", BigInteger::shiftRight),
                            scalar("bitCount")
                                    .takes(WIDE)
                                    .by(arguments -> Casts.to(
                                            WideIntegerType.bitsOf(arguments.type(0)) < 256
                                                    ? IntegerType.UINT8
                                                    : IntegerType.UINT16,
                                            arguments.call(
                                                    "length", arguments.call("bitPositionsToArray", arguments.all())))),
                            scalar("bitPositionsToArray").takes(WIDE).by(WideArithmetic::bitPositions),
                            unary("negate", WideArithmetic::signed, BigInteger::negate),
                            unary("abs", type -> integer(WideIntegerType.bitsOf(type), false), BigInteger::abs),
                            unary("bitNot", type -> type, BigInteger::not)))
            .flatMap(rows -> rows)
            .toList();

    private WideArithmetic() {}

    private static Stream<FunctionDefinition> either(String name, ParameterType other, FunctionBinder binder) {
        return Stream.of(
                scalar(name).takes(WIDE, other).by(binder),
                scalar(name).takes(other, WIDE).by(binder));
    }

    private static Stream<FunctionDefinition> binary(
            String name, BinaryOperator<Type> typing, BinaryOperator<BigInteger> operation) {
        return either(
                name,
                WHOLE,
                arguments -> apply(
                        typing.apply(arguments.type(0), arguments.type(1)),
                        operation,
                        arguments.get(0),
                        arguments.get(1)));
    }

    private static Term apply(Type result, BinaryOperator<BigInteger> operation, Term left, Term right) {
        return Terms.java(
                result,
                values -> BoxedNumberConversions.box(
                        result,
                        operation.apply(
                                BoxedNumberConversions.unscaled(left.type(), values[0]),
                                BoxedNumberConversions.unscaled(right.type(), values[1]))),
                left,
                right);
    }

    private static FunctionDefinition unary(
            String name, UnaryOperator<Type> typing, UnaryOperator<BigInteger> operation) {
        return scalar(name).takes(WIDE).by(arguments -> {
            Type type = arguments.type(0);
            Type result = typing.apply(type);
            return Terms.java(
                    result,
                    values -> BoxedNumberConversions.box(
                            result, operation.apply(BoxedNumberConversions.unscaled(type, values[0]))),
                    arguments.get(0));
        });
    }

    /** A shift by the width of the first operand, or more, gives zero. */
    private static FunctionDefinition shift(String name, BiFunction<BigInteger, Integer, BigInteger> operation) {
        return scalar(name).takes(WIDE, WHOLE).by(arguments -> {
            BigInteger width = BigInteger.valueOf(WideIntegerType.bitsOf(arguments.type(0)));
            Type result = common(arguments.type(0), arguments.type(1));
            BinaryOperator<BigInteger> shifted = (bits, places) -> {
                if (places.signum() < 0) {
                    throw new DataException(
                            ARGUMENT_OUT_OF_BOUND, "Function " + name + " cannot shift by a negative number");
                }
                return places.compareTo(width) < 0 ? operation.apply(bits, places.intValue()) : BigInteger.ZERO;
            };
            return apply(result, shifted, Casts.to(result, arguments.get(0)), arguments.get(1));
        });
    }

    private static Term bitPositions(Arguments arguments) {
        Type type = arguments.type(0);
        Kernel kernel = values -> IntStream.range(0, WideIntegerType.bitsOf(type))
                .filter(BoxedNumberConversions.unscaled(type, values[0])::testBit)
                .asLongStream()
                .boxed()
                .toList();
        return Terms.java(new ArrayType(IntegerType.UINT64), kernel, arguments.get(0));
    }

    private static BigInteger divisor(BigInteger number) {
        return DecimalArithmetic.divisor(new BigDecimal(number)).toBigInteger();
    }

    private static Type common(Type left, Type right) {
        return integer(
                Math.max(WideIntegerType.bitsOf(left), WideIntegerType.bitsOf(right)),
                WideIntegerType.isSigned(left) || WideIntegerType.isSigned(right));
    }

    private static Type signed(Type type) {
        return integer(WideIntegerType.bitsOf(type), true);
    }

    /** If either operand is signed, ClickHouse takes both for signed. */
    private static Term quotient(Arguments arguments) {
        Type common = common(arguments.type(0), arguments.type(1));
        Type result = integer(WideIntegerType.bitsOf(arguments.type(0)), WideIntegerType.isSigned(common));
        return apply(
                result,
                (left, right) -> left.divide(divisor(right)),
                Casts.to(result, arguments.get(0)),
                Casts.to(common, arguments.get(1)));
    }

    /** Both operands take the wider type, or the divisor's if they are as wide. */
    private static Term remainder(Arguments arguments) {
        int bits = WideIntegerType.bitsOf(arguments.type(1));
        boolean signed = WideIntegerType.isSigned(arguments.type(0));
        Type common = arguments.type(WideIntegerType.bitsOf(arguments.type(0)) > bits ? 0 : 1);
        return apply(
                integer(signed && bits < Long.SIZE ? 2 * bits : bits, signed),
                (left, right) -> left.remainder(divisor(right)),
                Casts.to(common, arguments.get(0)),
                Casts.to(common, arguments.get(1)));
    }

    private static Type integer(int bits, boolean signed) {
        return bits <= Long.SIZE ? IntegerType.of(bits, signed) : WideIntegerType.of(bits, signed);
    }
}

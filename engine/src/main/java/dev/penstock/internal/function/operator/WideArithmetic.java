package dev.penstock.internal.function.operator;

import static dev.penstock.internal.function.FunctionRow.scalar;
import static dev.penstock.internal.type.FloatType.FLOAT64;

import dev.penstock.internal.function.Binder;
import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.function.Parameter;
import dev.penstock.internal.function.cast.Casts;
import dev.penstock.internal.function.cast.NumberValues;
import dev.penstock.internal.plan.Term.KernelCall;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.IntegerType;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.Type;
import dev.penstock.internal.type.WideIntegerType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Arithmetic where an operand has 128 or 256 bits. It wraps around at the wider operand, and runs in Java. */
public final class WideArithmetic {
    private static final Parameter WIDE = new Parameter("Int128", WideIntegerType.class::isInstance);
    private static final Parameter WHOLE =
            new Parameter("Integer", type -> type.isInteger() || type instanceof WideIntegerType);
    private static final Parameter DIVISOR =
            new Parameter("Number", type -> WHOLE.accepts().test(type) || type.kind() == Kind.FLOAT);

    public static final List<FunctionRow> ROWS = Stream.of(
                    binary("plus", WideArithmetic::common, BigInteger::add),
                    binary("minus", (left, right) -> signed(common(left, right)), BigInteger::subtract),
                    binary("multiply", WideArithmetic::common, BigInteger::multiply),
                    binary("intDiv", WideArithmetic::quotient, (left, right) -> left.divide(divisor(right))),
                    binary("modulo", WideArithmetic::remainder, (left, right) -> left.remainder(divisor(right))),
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
                            unary("negate", WideArithmetic::signed, BigInteger::negate),
                            unary("abs", type -> integer(WideIntegerType.bitsOf(type), false), BigInteger::abs),
                            unary("bitNot", type -> type, BigInteger::not)))
            .flatMap(rows -> rows)
            .toList();

    private WideArithmetic() {}

    private static Stream<FunctionRow> either(String name, Parameter other, Binder binder) {
        return Stream.of(
                scalar(name).takes(WIDE, other).by(binder),
                scalar(name).takes(other, WIDE).by(binder));
    }

    private static Stream<FunctionRow> binary(
            String name, BinaryOperator<Type> typing, BinaryOperator<BigInteger> operation) {
        return either(name, WHOLE, arguments -> {
            Type left = arguments.type(0);
            Type right = arguments.type(1);
            Type result = typing.apply(left, right);
            return new KernelCall(
                    result,
                    values -> NumberValues.box(
                            result,
                            operation.apply(
                                    NumberValues.unscaled(left, values[0]), NumberValues.unscaled(right, values[1]))),
                    arguments.all());
        });
    }

    private static FunctionRow unary(String name, UnaryOperator<Type> typing, UnaryOperator<BigInteger> operation) {
        return scalar(name).takes(WIDE).by(arguments -> {
            Type type = arguments.type(0);
            Type result = typing.apply(type);
            return Terms.java(
                    result,
                    values -> NumberValues.box(result, operation.apply(NumberValues.unscaled(type, values[0]))),
                    arguments.get(0));
        });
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

    private static Type quotient(Type left, Type right) {
        return integer(WideIntegerType.bitsOf(left), WideIntegerType.isSigned(common(left, right)));
    }

    private static Type remainder(Type left, Type right) {
        int bits = WideIntegerType.bitsOf(right);
        boolean signed = WideIntegerType.isSigned(left);
        return integer(signed && bits < Long.SIZE ? 2 * bits : bits, signed);
    }

    private static Type integer(int bits, boolean signed) {
        return bits <= Long.SIZE ? IntegerType.of(bits, signed) : WideIntegerType.of(bits, signed);
    }
}

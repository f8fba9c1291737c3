package dev.penstock.internal.sql.function.operator;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT8;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ARRAY;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER_OR_WIDE_DECIMAL;
import static dev.penstock.spi.ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH;

import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.function.cast.NumberMonotonicity;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;

/** The operators on numbers. Integers widen by one step, and wrap around at 64 bits. */
public final class ArithmeticFunctions {
    /** An address computes as its number. */
    private static final ParameterType OPERAND =
            new ParameterType("Number", type -> type.isNumber() || type.isDecimal() || type == SimpleType.IPV4);

    private static final ParameterType NUMBERS = new ParameterType(
            "Tuple of numbers",
            type -> type instanceof TupleType tuple
                    && tuple.elements().stream().allMatch(each -> each.bare().isNumber()));

    public static final List<FunctionDefinition> ROWS = List.of(
            operator("plus", "+").monotonic(NumberMonotonicity.ofArithmetic(BigInteger::add)),
            operator("minus", "-").monotonic(NumberMonotonicity.ofArithmetic(BigInteger::subtract)),
            operator("multiply", "*").monotonic(NumberMonotonicity.ofArithmetic(BigInteger::multiply)),
            operator("divide", "/"),
            scalar("negate")
                    .takes(NUMBER_OR_WIDE_DECIMAL)
                    .with(PROPAGATES_NULLS)
                    .by(arguments -> negate(Casts.asNumber(arguments.get(0)))),
            scalar("abs")
                    .takes(NUMBER_OR_WIDE_DECIMAL)
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .by(arguments -> abs(Casts.asNumber(arguments.get(0)))),
            scalar("sign").takes(NUMBER_OR_WIDE_DECIMAL).with(ANY_CASE).by(arguments -> sign(arguments.get(0))),
            ofTuples("plus", "tuplePlus", "vectorSum"),
            ofTuples("minus", "tupleMinus", "vectorDifference"),
            ofArrays("plus"),
            ofArrays("minus"),
            scalar("multiply").takes(NUMBERS, NUMBER).by(arguments -> elementwise("multiply", arguments)),
            scalar("multiply").takes(NUMBER, NUMBERS).by(arguments -> elementwise("multiply", arguments)),
            scalar("divide").takes(NUMBERS, NUMBER).by(arguments -> elementwise("divide", arguments)),
            scalar("negate", "tupleNegate").takes(NUMBERS).by(arguments -> elementwise("negate", arguments)));

    private ArithmeticFunctions() {}

    private static FunctionDefinition operator(String name, String operator) {
        return scalar(name).takes(OPERAND, OPERAND).with(PROPAGATES_NULLS).by(arguments -> {
            Term left = Casts.asNumber(arguments.get(0));
            Term right = Casts.asNumber(arguments.get(1));
            if (left.type() instanceof IntegerType first
                    && right.type() instanceof IntegerType second
                    && !operator.equals("/")) {
                return ofIntegers(operator, left, right, widened(operator, first, second));
            }
            return DecimalArithmetic.applies(left, right)
                    ? DecimalArithmetic.of(operator, left, right)
                    : Terms.sql(FLOAT64, "{0} " + operator + " {1}", Casts.to(FLOAT64, left), Casts.to(FLOAT64, right));
        });
    }

    private static IntegerType widened(String operator, IntegerType left, IntegerType right) {
        return IntegerType.of(
                2 * Math.max(left.bits(), right.bits()), operator.equals("-") || left.signed() || right.signed());
    }

    /** DuckDB refuses to overflow, so for operands of 64 bits it would need 128, which cost more than a kernel. */
    private static Term ofIntegers(String operator, Term left, Term right, IntegerType result) {
        Term kernel = Terms.kernel(result, input -> wrapping(operator, input.longs(0), input.longs(1)), left, right);
        return Math.max(
                                IntegerType.of(left.type()).bits(),
                                IntegerType.of(right.type()).bits())
                        == Long.SIZE
                ? kernel
                : Terms.withKernel(
                        Terms.sql(result, "CAST({0} AS {type}) " + operator + " CAST({1} AS {type})", left, right),
                        kernel);
    }

    private static LongColumn wrapping(String operator, LongColumn left, LongColumn right) {
        long[] results = new long[left.size()];
        if (operator.equals("*")) {
            for (int row = 0; row < results.length; row++) {
                results[row] = left.getLong(row) * right.getLong(row);
            }
        } else {
            long sign = operator.equals("+") ? 1 : -1;
            for (int row = 0; row < results.length; row++) {
                results[row] = left.getLong(row) + sign * right.getLong(row);
            }
        }
        return new LongColumn(results);
    }

    private static Term negate(Term number) {
        if (number.type() instanceof IntegerType type) {
            IntegerType result = type.signed() ? type : IntegerType.of(2 * type.bits(), true);
            return Terms.kernel(result, Kernels.longToLong(value -> result.wrap(-value)), number);
        }
        return number.type().isWideNumber()
                ? DecimalArithmetic.withSign(number, digits -> -digits, BigInteger::negate)
                : Terms.sql(number.type(), "-{0}", number);
    }

    private static Term abs(Term number) {
        if (number.type() instanceof IntegerType type) {
            String wider = type.bits() < Long.SIZE ? "BIGINT" : "HUGEINT";
            return Terms.sql(IntegerType.of(type.bits(), false), "abs(CAST({0} AS " + wider + "))", number);
        }
        return number.type().isWideNumber()
                ? DecimalArithmetic.withSign(number, Math::abs, BigInteger::abs)
                : Terms.sql(number.type(), "abs({0})", number);
    }

    private static Term sign(Term number) {
        return Terms.sql(
                INT8,
                "CASE WHEN {0} = 0 THEN 0 WHEN CAST({0} AS DOUBLE) < 0 THEN -1 ELSE 1 END",
                number.type().isWideNumber() ? Casts.to(FLOAT64, number) : number);
    }

    private static FunctionDefinition ofTuples(String... names) {
        return scalar(names).takes(NUMBERS, NUMBERS).by(arguments -> elementwise(names[0], arguments));
    }

    /** An argument that is no tuple goes with each element of the other. */
    private static Term elementwise(String function, Arguments arguments) {
        int[] sizes = arguments.types().stream()
                .filter(TupleType.class::isInstance)
                .mapToInt(type -> ((TupleType) type).elements().size())
                .distinct()
                .toArray();
        if (sizes.length > 1) {
            throw arguments.illegalTypes();
        }
        return arguments.call(
                "tuple",
                IntStream.range(0, sizes[0])
                        .mapToObj(i -> arguments.call(
                                function,
                                arguments.all().stream()
                                        .map(term -> term.type() instanceof TupleType ? Casts.element(term, i) : term)
                                        .toList()))
                        .toList());
    }

    private static FunctionDefinition ofArrays(String name) {
        return scalar(name).takes(ARRAY, ARRAY).by(arguments -> {
            Type pair = new TupleType(arguments.types().stream()
                    .map(type -> ((ArrayType) type).element())
                    .toList());
            Term lambda =
                    Terms.lambda(pair, both -> arguments.call(name, Terms.element(both, 0), Terms.element(both, 1)));
            Type result = new ArrayType(lambda.type());
            return Terms.sql(
                    result,
                    "CASE WHEN len({0}) = len({1}) THEN list_transform(list_zip({0}, {1}), {2}) ELSE {3} END",
                    arguments.get(0),
                    arguments.get(1),
                    lambda,
                    Terms.failure(result, SIZES_OF_ARRAYS_DONT_MATCH, "The arrays of " + name + " must have one size"));
        });
    }
}

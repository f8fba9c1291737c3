package dev.penstock.internal.sql.function.operator;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER_OR_WIDE_DECIMAL;
import static dev.penstock.spi.ErrorCode.ILLEGAL_DIVISION;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.UnscaledValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionBinder;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.BoxedNumberConversions;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.function.cast.DecimalKernels;
import dev.penstock.internal.sql.function.cast.NumberMonotonicity;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.stream.Stream;

/** Whole quotients and remainders. Where signs are mixed, the operands convert as they do in ClickHouse's C++. */
public final class DivisionFunctions {
    private static final ParameterType DIVIDEND = new ParameterType(
            "Number",
            type -> type.isNumber()
                    || type.isDecimal()
                    || type.kind() == TypeKind.DATE
                    || type.kind() == TypeKind.DATE_TIME
                    || type == SimpleType.IPV4);

    public static final List<FunctionDefinition> ROWS = Stream.of(
                    family(NUMBER_OR_WIDE_DECIMAL, DivisionFunctions::quotient, "intDiv")
                            .map(row -> row.name().equals("intDiv")
                                    ? row.monotonic(NumberMonotonicity.ofArithmetic(BigInteger::divide))
                                    : row),
                    family(DIVIDEND, DivisionFunctions::remainder, "modulo", "mod"),
                    family(DIVIDEND, DivisionFunctions::positiveRemainder, "positiveModulo", "positive_modulo", "pmod"),
                    Stream.of(scalar("divideOrNull")
                            .takes(NUMBER_OR_WIDE_DECIMAL, NUMBER_OR_WIDE_DECIMAL)
                            .by(arguments -> arguments.call(
                                    "divide",
                                    arguments.get(0),
                                    arguments.call("nullIf", arguments.get(1), new Constant(UINT8, 0L))))))
            .flatMap(rows -> rows)
            .toList();

    private DivisionFunctions() {}

    private static Stream<FunctionDefinition> family(
            ParameterType dividend, BinaryOperator<Term> operation, String... names) {
        FunctionBinder plain = arguments -> {
            Term right = Casts.asNumber(arguments.get(1));
            Term result = operation.apply(Casts.asNumber(arguments.get(0)), right);
            boolean ofTime = arguments.type(0).isDate() || arguments.type(0).isDateTime();
            return ofTime && right.type().isInteger() ? Casts.to(right.type(), result) : result;
        };
        FunctionDefinition.Builder row =
                scalar(names).takes(dividend, NUMBER_OR_WIDE_DECIMAL).with(PROPAGATES_NULLS);
        return Stream.of(
                (names.length > 1 ? row.with(ANY_CASE) : row).by(plain),
                scalar(names[0] + "OrZero")
                        .takes(dividend, NUMBER_OR_WIDE_DECIMAL)
                        .by(arguments -> {
                            Term result = plain.bind(arguments);
                            return result.type() == FLOAT64
                                    ? result
                                    : unlessUndefined(arguments, result, result.type());
                        }),
                scalar(names[0] + "OrNull")
                        .takes(dividend, NUMBER_OR_WIDE_DECIMAL)
                        .by(arguments -> {
                            Term result = plain.bind(arguments);
                            return unlessUndefined(
                                    arguments, result, result.type().nullable());
                        }));
    }

    private static Term unlessUndefined(Arguments arguments, Term result, Type type) {
        Term left = Casts.asNumber(arguments.get(0));
        Term right = Casts.asNumber(arguments.get(1));
        return Terms.sql(
                type,
                "CASE WHEN {1} = 0 OR " + overflows(left, right) + " THEN {2} ELSE {3} END",
                left,
                right.type().isWideNumber() ? Casts.to(FLOAT64, right) : right,
                Constant.defaultOf(type),
                result);
    }

    /** The least value of a signed type has no opposite in it. */
    private static String overflows(Term left, Term right) {
        boolean possible = !(right instanceof Constant constant) || Objects.equals(constant.value(), -1L);
        return possible
                        && left.type() instanceof IntegerType first
                        && first.signed()
                        && right.type() instanceof IntegerType second
                        && second.signed()
                ? "({0} = " + first.minimum() + " AND {1} = -1)"
                : "false";
    }

    private static Term checked(Term left, Term right, Term result) {
        String overflows = overflows(left, right);
        return overflows.equals("false")
                ? result
                : Terms.sql(
                        result.type(),
                        "CASE WHEN " + overflows + " THEN {2} ELSE {3} END",
                        left,
                        right,
                        Terms.failure(
                                result.type(), ILLEGAL_DIVISION, "Division of the least signed number by minus one"),
                        result);
    }

    private static Term quotient(Term left, Term right) {
        if (left.type() instanceof IntegerType first && right.type() instanceof IntegerType second) {
            boolean signed = first.signed() || second.signed();
            IntegerType result = IntegerType.of(first.bits(), signed);
            Term dividend = Casts.to(result, left);
            Term divisor = Casts.to(IntegerType.of(Math.max(first.bits(), second.bits()), signed), right);
            LongBinaryOperator divide = divisor.type() == UINT64 ? Long::divideUnsigned : (one, other) -> one / other;
            return checked(
                    dividend,
                    divisor,
                    withKernel(Terms.sql(result, "{0} // {1}", dividend, divisor), dividend, divisor, divide));
        }
        boolean wide = left.type() instanceof DecimalType decimal && decimal.storagePrecision() > 18;
        Type wideResult = left.type().isWideNumber() ? WideIntegerType.INT256 : WideIntegerType.INT128;
        if (DecimalArithmetic.applies(left, right)) {
            Term quotient = DecimalArithmetic.of("/", left, right);

            return Casts.to(wide ? wideResult : IntegerType.of(bits(left.type()), true), quotient);
        }
        IntegerType result = IntegerType.of(bits(left.type()), true);
        Type common = Stream.of(left, right)
                        .allMatch(term -> term.type() == FLOAT32 || term.type().isInteger())
                ? FLOAT32
                : FLOAT64;
        double limit = result.maximum().doubleValue();
        ColumnKernel kernel = input -> {
            DoubleColumn dividends = input.doubles(0);
            DoubleColumn divisors = input.doubles(1);
            return LongColumn.of(input.rowCount(), row -> {
                double exact = dividends.getDouble(row) / divisors.getDouble(row);
                double quotient = common == FLOAT32 ? (float) exact : exact;
                if (!(Math.abs(quotient) < limit)) {
                    throw new DataException(
                            ILLEGAL_DIVISION, "Division by zero, or a quotient that " + result + " cannot hold");
                }
                return (long) quotient;
            });
        };
        Term whole = Terms.kernel(result, kernel, Casts.to(common, left), Casts.to(common, right));
        return wide ? Casts.to(wideResult, whole) : whole;
    }

    /** Only a division by a positive constant gets a kernel, since it cannot fail. */
    private static Term withKernel(Term sql, Term dividend, Term divisor, LongBinaryOperator operation) {
        return divisor instanceof Constant constant && constant.value() instanceof Long value && value > 0
                ? Terms.withKernel(
                        sql,
                        Terms.kernel(
                                sql.type(),
                                Kernels.longToLong(number -> operation.applyAsLong(number, value)),
                                dividend))
                : sql;
    }

    private static int bits(Type type) {
        if (type instanceof DecimalType decimal) {
            return decimal.storagePrecision() < 18 ? Integer.SIZE : Long.SIZE;
        }
        return type instanceof IntegerType integer ? integer.bits() : type == FLOAT32 ? Integer.SIZE : Long.SIZE;
    }

    private static Term remainder(Term left, Term right) {
        if (left.type() instanceof IntegerType first && right.type() instanceof IntegerType second) {
            IntegerType result = IntegerType.of(second.bits() * (first.signed() ? 2 : 1), first.signed());
            int bits = Math.max(Integer.SIZE, Math.max(first.bits(), second.bits()));
            IntegerType common = IntegerType.of(
                    bits, Stream.of(first, second).allMatch(type -> type.signed() || type.bits() < bits));
            Term[] operands = {Casts.to(common, left), Casts.to(common, right)};
            boolean fits = common.holds(first) && common.holds(second);
            LongBinaryOperator modulo = common == UINT64 ? Long::remainderUnsigned : (one, other) -> one % other;
            Term value = withKernel(
                    Terms.sql(fits ? result : common, "{0} % {1}", operands), operands[0], operands[1], modulo);
            return checked(left, right, Casts.to(result, value));
        }
        if (DecimalArithmetic.applies(left, right)) {
            // ClickHouse divides the digits, whatever their scales.
            DecimalType result = DecimalArithmetic.result("%", left.type(), right.type());
            Kernel exact = values -> {
                DecimalArithmetic.requireNarrow(result, left.type(), values[0]);
                DecimalArithmetic.requireNarrow(result, right.type(), values[1]);
                BigDecimal divisor = DecimalArithmetic.divisor(
                        new BigDecimal(BoxedNumberConversions.unscaled(right.type(), values[1])));
                return UnscaledValues.box(
                        result,
                        BoxedNumberConversions.unscaled(left.type(), values[0]).remainder(divisor.toBigInteger()));
            };
            return Terms.kernel(
                    result,
                    DecimalKernels.of(
                            result, (one, other) -> other == 0 ? DecimalKernels.TOO_LARGE : one % other, exact),
                    left,
                    right);
        }
        return Terms.sql(FLOAT64, "{0} - trunc({0} / {1}) * {1}", Casts.to(FLOAT64, left), Casts.to(FLOAT64, right));
    }

    private static Term positiveRemainder(Term left, Term right) {
        if (DecimalArithmetic.applies(left, right)) {
            throw PenstockException.unsupported("positiveModulo of a Decimal");
        }
        return Terms.let(remainder(left, right), value -> {
            if (value.type().isInteger()) {
                IntegerType result = IntegerType.of(bits(right.type()), false);
                String sum = "(CAST({0} AS HUGEINT) + CASE WHEN {0} < 0 THEN abs(CAST({1} AS HUGEINT)) ELSE 0 END)";
                return Terms.sql(result, Casts.wrapping(sum, result), value, right);
            }
            return Terms.sql(
                    value.type(),
                    "CASE WHEN {0} < 0 THEN {0} + abs({1}) ELSE {0} END",
                    value,
                    Casts.to(value.type(), right));
        });
    }
}

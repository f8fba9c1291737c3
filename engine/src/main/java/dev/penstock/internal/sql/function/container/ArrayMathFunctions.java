package dev.penstock.internal.sql.function.container;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT32;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Computes on the elements of an array, or on what a lambda makes of them. Integers wrap. */
public final class ArrayMathFunctions {
    public static final List<FunctionDefinition> ROWS = List.of(
            over("arraySum", ArrayMathFunctions::sum),
            over("arrayAvg", ArrayMathFunctions::average),
            over("arrayProduct", ArrayMathFunctions::product),
            over("arrayMin", values -> extreme(values, "list_min")),
            over("arrayMax", values -> extreme(values, "list_max")),
            over("arrayCumSum", values -> runningSum(values, false)),
            over("arrayCumSumNonNegative", values -> runningSum(values, true)),
            over("arrayDifference", ArrayMathFunctions::difference));

    private ArrayMathFunctions() {}

    private static FunctionDefinition over(String name, UnaryOperator<Term> function) {
        return HigherOrderFunctions.over(name, each -> Terms.let(each.results(), function));
    }

    static Type sumType(Term values) {
        Type element = Containers.element(values);
        if (!element.isNumber()) {
            throw new PenstockException(
                    ILLEGAL_TYPE_OF_ARGUMENT, "The elements must be numbers that are not Nullable, not " + element);
        }
        if (element instanceof DecimalType decimal) {
            return new DecimalType(DecimalType.MAXIMUM_PRECISION, decimal.scale());
        }
        return element.isInteger()
                ? IntegerType.of(Long.SIZE, IntegerType.of(element).signed())
                : FLOAT64;
    }

    private static Term widened(Term values) {
        return Terms.sql(new ArrayType(sumType(values)), "{0}", values);
    }

    private static Term sum(Term values) {
        Type type = sumType(values);
        String sql = "coalesce(list_sum({0}), 0)";
        return Terms.sql(
                type, type instanceof IntegerType integer ? Casts.wrapping(sql, integer) : sql, widened(values));
    }

    private static Term average(Term values) {
        if (sumType(values) instanceof DecimalType decimal) {
            return Terms.sql(
                    FLOAT64,
                    "trunc(CAST({0} * 1%s AS DOUBLE) / greatest(len({1}), 1)) / 1e%d"
                            .formatted("0".repeat(decimal.scale()), decimal.scale()),
                    sum(values),
                    values);
        }
        return Terms.sql(FLOAT64, "CAST({0} AS DOUBLE) / greatest(len({1}), 1)", sum(values), values);
    }

    private static Term product(Term values) {
        if (!(sumType(values) instanceof IntegerType type)) {
            return Terms.sql(FLOAT64, "coalesce(list_product(CAST({0} AS DOUBLE[])), 0)", values);
        }
        return Containers.java(
                FLOAT64,
                values,
                numbers -> type.numberOf(numbers.stream()
                                .mapToLong(Long.class::cast)
                                .reduce((left, right) -> left * right)
                                .orElse(0))
                        .doubleValue());
    }

    /** NULLs are passed over, and so is NaN unless there is nothing else. */
    private static Term extreme(Term values, String function) {
        Type element = Containers.element(values);
        String sql =
                element.bare().kind() == TypeKind.FLOAT ? "coalesce(%s(list_filter({0}, {1?})), %1$s({0}))" : "%s({0})";
        Term isNumber = Terms.lambda(element, number -> Terms.condition("NOT isnan({0})", number));
        return Containers.orDefault(Terms.sql(element, sql.formatted(function), values, isNumber));
    }

    private static Term runningSum(Term values, boolean nonNegative) {
        Type type = sumType(values);
        Object zero = requireNonNull(DefaultValues.of(type));
        return Containers.java(new ArrayType(type), widened(values), numbers -> {
            List<Object> sums = new ArrayList<>();
            Object sum = zero;
            for (Object number : numbers) {
                sum = add(sum, number);
                sum = nonNegative && type != UINT64 && ((Number) sum).doubleValue() < 0 ? zero : sum;
                sums.add(sum);
            }
            return sums;
        });
    }

    static Object add(Object left, Object right) {
        if (left instanceof Long number) {
            return number + (Long) right;
        }
        if (left instanceof Double number) {
            return number + (Double) right;
        }
        return ((BigInteger) left).add((BigInteger) right);
    }

    private static Term difference(Term values) {
        Type element = Containers.element(values);
        Type type = differenceType(element);
        Object zero = requireNonNull(DefaultValues.of(type));
        return Containers.java(
                new ArrayType(type),
                values,
                numbers -> IntStream.range(0, numbers.size())
                        .mapToObj(i -> i == 0 ? zero : subtract(element, numbers.get(i), numbers.get(i - 1)))
                        .toList());
    }

    private static Type differenceType(Type element) {
        return switch (element.kind()) {
            case BOOL, INTEGER -> IntegerType.of(IntegerType.of(element).bits() * 2, true);
            case FLOAT -> FLOAT64;
            case DECIMAL -> element;
            case DATE -> INT32;
            case DATE32, DATE_TIME -> INT64;
            case DATE_TIME64 -> new DecimalType(18, ((DateTime64Type) element).scale());
            default ->
                throw new PenstockException(
                        ILLEGAL_TYPE_OF_ARGUMENT, "Function arrayDifference takes numbers or times, not " + element);
        };
    }

    private static Object subtract(Type element, Object left, Object right) {
        return switch (element.kind()) {
            case FLOAT -> (Object) ((Double) left - (Double) right);
            case DECIMAL -> ((BigInteger) left).subtract((BigInteger) right);
            case DATE_TIME64 -> BigInteger.valueOf((Long) left - (Long) right);
            default -> (Object) ((Long) left - (Long) right);
        };
    }
}

package dev.penstock.internal.sql.function.container;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT32;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static java.util.Objects.requireNonNull;

import com.google.common.primitives.UnsignedLong;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigInteger;
import java.util.List;
import java.util.function.UnaryOperator;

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
        Type element = ContainerTerms.element(values);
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
        ColumnKernel kernel = input -> {
            ArrayColumn arrays = input.arrays(0);
            LongColumn factors = (LongColumn) arrays.elements();
            return DoubleColumn.of(arrays.size(), row -> {
                long product = arrays.start(row) == arrays.end(row) ? 0 : 1;
                for (int i = arrays.start(row); i < arrays.end(row); i++) {
                    product *= factors.getLong(i);
                }
                return type.signed()
                        ? (double) product
                        : UnsignedLong.fromLongBits(product).doubleValue();
            });
        };
        return Terms.kernel(FLOAT64, kernel, values);
    }

    /** NULLs are passed over, and so is NaN unless there is nothing else. */
    private static Term extreme(Term values, String function) {
        Type element = ContainerTerms.element(values);
        String sql =
                element.bare().kind() == TypeKind.FLOAT ? "coalesce(%s(list_filter({0}, {1?})), %1$s({0}))" : "%s({0})";
        Term isNumber = Terms.lambda(element, number -> Terms.condition("NOT isnan({0})", number));
        return ContainerTerms.orDefault(Terms.sql(element, sql.formatted(function), values, isNumber));
    }

    private static Term runningSum(Term values, boolean nonNegative) {
        Type type = sumType(values);
        ColumnKernel kernel = input -> {
            ArrayColumn arrays = input.arrays(0);
            Column sums = Column.of(type);
            for (int row = 0; row < arrays.size(); row++) {
                addRunningSums(
                        arrays.elements(), arrays.start(row), arrays.end(row), nonNegative && type != UINT64, sums);
            }
            return arrays.withElements(sums);
        };
        return Terms.kernel(new ArrayType(type), kernel, values);
    }

    private static void addRunningSums(Column numbers, int from, int to, boolean stopsAtZero, Column sums) {
        if (numbers instanceof LongColumn integers) {
            long sum = 0;
            for (int i = from; i < to; i++) {
                sum += integers.getLong(i);
                sum = stopsAtZero && sum < 0 ? 0 : sum;
                ((LongColumn) sums).add(sum);
            }
        } else if (numbers instanceof DoubleColumn floats) {
            double sum = 0;
            for (int i = from; i < to; i++) {
                sum += floats.getDouble(i);
                sum = stopsAtZero && sum < 0 ? 0 : sum;
                ((DoubleColumn) sums).add(sum);
            }
        } else {
            BigInteger sum = BigInteger.ZERO;
            for (int i = from; i < to; i++) {
                sum = sum.add(((Bits128Column) numbers).get(i));
                sum = stopsAtZero ? sum.max(BigInteger.ZERO) : sum;
                sums.append(sum);
            }
        }
    }

    private static Term difference(Term values) {
        Type type = differenceType(ContainerTerms.element(values));
        Object zero = requireNonNull(DefaultValues.of(type));
        ColumnKernel kernel = input -> {
            ArrayColumn arrays = input.arrays(0);
            Column differences = Column.of(type);
            for (int row = 0; row < arrays.size(); row++) {
                for (int i = arrays.start(row); i < arrays.end(row); i++) {
                    if (i == arrays.start(row)) {
                        differences.append(zero);
                    } else {
                        addDifference(arrays.elements(), i, differences);
                    }
                }
            }
            return arrays.withElements(differences);
        };
        return Terms.kernel(new ArrayType(type), kernel, values);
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

    /** Subtracts the number before the given one from it. */
    private static void addDifference(Column numbers, int i, Column differences) {
        if (numbers instanceof DoubleColumn floats) {
            ((DoubleColumn) differences).add(floats.getDouble(i) - floats.getDouble(i - 1));
        } else if (numbers instanceof Bits128Column decimals) {
            differences.append(decimals.get(i).subtract(decimals.get(i - 1)));
        } else {
            long difference = ((LongColumn) numbers).getLong(i) - ((LongColumn) numbers).getLong(i - 1);
            if (differences instanceof Bits128Column ticks) {
                ticks.add(difference >> 63, difference);
            } else {
                ((LongColumn) differences).add(difference);
            }
        }
    }
}

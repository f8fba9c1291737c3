package dev.penstock.internal.sql.aggregate.quantile;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.aggregate.term.ListTerms;
import dev.penstock.internal.sql.aggregate.term.StateTerms;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;

/** The quantiles that interpolate over sorted entries of a value and its weight, with ClickHouse's arithmetic. */
public final class WeightedQuantiles {
    private static final int BFLOAT16_BITS = 0xFFFF0000;

    /** Gets at least one entry. */
    private interface Method {
        Object quantile(List<?> values, double[] weights);
    }

    private WeightedQuantiles() {}

    public static Term toBFloat16(Term value) {
        Term number = value.type().isNumber() ? value : Terms.kernel(INT64, input -> input.column(0), value);
        return Terms.kernel(
                FLOAT64,
                Kernels.doubleToDouble(
                        each -> Float.intBitsToFloat(Float.floatToRawIntBits((float) each) & BFLOAT16_BITS)),
                StateTerms.toFloat64(number));
    }

    /** As if each value were repeated by its weight, so weights that are all zero count as no rows. */
    public static Term betweenRanks(Term entries, double level) {
        Type type = valueType(entries);
        Type result = type.isInteger() || type.kind() == TypeKind.FLOAT ? FLOAT64 : type;
        return apply(entries, result, (values, weights) -> {
            double total = Arrays.stream(weights).sum();
            if (total == 0) {
                return result == FLOAT64 ? (Object) Double.NaN : requireNonNull(DefaultValues.of(result));
            }
            double position = (total - 1) * level;
            double lower = number(type, values.get(indexOfRank(weights, Math.floor(position))));
            double upper = number(type, values.get(indexOfRank(weights, Math.ceil(position))));
            return boxed(
                    result,
                    lower == upper
                            ? lower
                            : (Math.ceil(position) - position) * lower + (position - Math.floor(position)) * upper);
        });
    }

    private static int indexOfRank(double[] weights, double rank) {
        int index = 0;
        double reached = weights[0];
        while (index < weights.length - 1 && reached <= rank) {
            reached += weights[++index];
        }
        return index;
    }

    /** Each value stands at the middle of its share of the total weight. */
    public static Term betweenMiddles(Term entries, double level) {
        Type type = valueType(entries);
        return apply(entries, type, (values, weights) -> {
            double total = Math.max(1, Arrays.stream(weights).sum());
            double reached = 0;
            double previous = 0;
            for (int i = 0; i < weights.length; i++) {
                reached += weights[i];
                double middle = (reached - weights[i] / 2) / total;
                if (level <= middle) {
                    if (i == 0 || level == middle) {
                        return values.get(i);
                    }
                    double slope =
                            (number(type, values.get(i)) - number(type, values.get(i - 1))) / (middle - previous);
                    return plus(type, values.get(i - 1), slope * (level - previous));
                }
                previous = middle;
            }
            return values.get(weights.length - 1);
        });
    }

    private static Object plus(Type type, Object value, double step) {
        if (value instanceof BigInteger units) {
            return units.add(new BigDecimal(step).toBigInteger());
        }
        return value instanceof Long units ? (Object) (units + (long) step) : boxed(type, (Double) value + step);
    }

    private static Type valueType(Term entries) {
        return ((TupleType) ListTerms.elementType(entries)).elements().get(0);
    }

    private static Term apply(Term entries, Type result, Method method) {
        Kernel kernel = arguments -> {
            List<?> values = (List<?>) arguments[0];
            double[] weights = ((List<?>) arguments[1])
                    .stream().mapToDouble(weight -> number(UINT64, weight)).toArray();
            return values.isEmpty() ? DefaultValues.of(result) : method.quantile(values, weights);
        };
        return QuantileMethods.orEmpty(
                entries,
                Terms.java(
                        result,
                        kernel,
                        Terms.mapElements(entries, ListTerms::key),
                        Terms.mapElements(entries, ListTerms::value)));
    }

    private static double number(Type type, Object value) {
        return type == UINT64 ? UINT64.numberOf((Long) value).doubleValue() : ((Number) value).doubleValue();
    }

    private static Object boxed(Type type, double number) {
        if (type.kind() == TypeKind.FLOAT) {
            return type == FLOAT32 ? (double) (float) number : number;
        }
        return type instanceof DecimalType ? new BigDecimal(number).toBigInteger() : (Object) (long) number;
    }
}

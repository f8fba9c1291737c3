package dev.penstock.internal.base.type;

import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.spi.SqlQuoting;
import java.math.BigDecimal;
import java.util.List;

/**
 * The state of an aggregate function.
 *
 * @param parameters each a Long, a Double or a String
 * @param layout the ordinary type that holds a state
 * @param meaning equal for types whose states are the same, however they are spelled
 * @param isLegacy whether the state has {@linkplain LegacyLayouts the layout of Penstock 0.1}, and its function has another now
 */
public record AggregateFunctionType(
        String function,
        List<Object> parameters,
        List<Type> arguments,
        Type layout,
        String meaning,
        boolean isLegacy,
        StateFormat format)
        implements Type {
    public boolean isInterchangeableWith(Type other) {
        return other instanceof AggregateFunctionType state && state.meaning.equals(meaning);
    }

    /** The error for an attempt to print or parse a state, which has no text form. */
    public DataException noTextFormError() {
        return new DataException(
                NOT_IMPLEMENTED,
                "A value of %s as text is not supported. Make one with %sState, and read it with %2$sMerge or finalizeAggregation"
                        .formatted(this, function));
    }

    static String toSql(String function, List<Object> parameters) {
        return parameters.isEmpty()
                ? function
                : parameters.stream().map(AggregateFunctionType::toSql).collect(joining(", ", function + "(", ")"));
    }

    private static String toSql(Object parameter) {
        if (parameter instanceof Double number && Double.isFinite(number)) {
            String digits = BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
            return digits.contains(".") ? digits : digits + ".";
        }
        return parameter instanceof String text ? SqlQuoting.string(text) : parameter.toString();
    }

    @Override
    public TypeKind kind() {
        return TypeKind.AGGREGATE_FUNCTION;
    }

    @Override
    public Type storageType() {
        return layout;
    }

    @Override
    public Type nullable() {
        return this;
    }

    @Override
    public String toString() {
        return (isLegacy ? LegacyLayouts.MARKED : LegacyLayouts.UNMARKED) + toSql(function, parameters)
                + arguments.stream().map(argument -> ", " + argument).collect(joining()) + ")";
    }
}

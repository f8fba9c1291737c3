package dev.penstock.internal.sql.function.math;

import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;

import dev.penstock.internal.base.column.UnscaledValues;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.BoxedNumberConversions;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@code midpoint}: the mean of the arguments that are not NULL, in their common type. It is cut towards zero. */
public final class MidpointFunction {
    public static final List<FunctionDefinition> ROWS = List.of(scalar("midpoint")
            .takes(ANY)
            .repeated(ANY)
            .with(ANY_CASE, SEES_NULLS)
            .by(MidpointFunction::bind));

    private MidpointFunction() {}

    private static Term bind(Arguments arguments) {
        Type type = Supertypes.of(arguments.types());
        Type bare = type.bare();
        if (bare == SimpleType.NOTHING) {
            return Constant.NULL;
        }
        if (!bare.isNumber() && !bare.isWideNumber() && !bare.isDate() && !bare.isDateTime()) {
            throw arguments.illegalTypes();
        }
        // A kernel sees no row in which an argument is NULL, so the values come as one array.
        return Terms.java(
                type,
                row -> mean(
                        bare,
                        ((List<?>) row[0]).stream().filter(Objects::nonNull).toList()),
                BasicTerms.array(new ArrayType(type), Casts.each(type, arguments.all())));
    }

    private static @Nullable Object mean(Type type, List<?> values) {
        if (values.isEmpty()) {
            return null;
        }
        if (type.kind() == TypeKind.FLOAT) {
            return values.stream().mapToDouble(Double.class::cast).reduce(0, Double::sum) / values.size();
        }
        BigInteger mean = values.stream()
                .map(value -> BoxedNumberConversions.unscaled(type, value))
                .reduce(BigInteger.ZERO, BigInteger::add)
                .divide(BigInteger.valueOf(values.size()));
        return values.get(0) instanceof Long ? mean.longValue() : UnscaledValues.box(type, mean);
    }
}

package dev.penstock.internal.sql.function.cast;

import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.CANNOT_CONVERT_TYPE;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_TEXT;
import static dev.penstock.spi.ErrorCode.DECIMAL_OVERFLOW;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.LegacyLayouts;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.spi.ErrorCode;
import java.time.ZoneId;
import java.util.List;

/** CAST and its variants, which take the name of a type. */
public final class CastFunctions {
    public static final List<FunctionDefinition> ROWS = List.of(
            cast("CAST", "_CAST").with(ANY_CASE).by(CastFunctions::cast).monotonic(NumberMonotonicity::ofCast),
            cast("accurateCast").by(CastFunctions::accurate),
            cast("accurateCastOrNull")
                    .by(arguments ->
                            AccurateCasts.accurateCastOrNull(named(arguments).bare(), arguments.get(0))),
            cast("accurateCastOrDefault")
                    .optional(ANY)
                    .by(arguments -> ConversionFunctions.orDefault(named(arguments), arguments, 2)));

    private CastFunctions() {}

    private static FunctionDefinition.Builder cast(String... names) {
        return scalar(names).takes(ANY, TEXT).with(SEES_NULLS, SEES_LOW_CARDINALITY);
    }

    /** A time keeps its zone where the target names none, and a state its layout. */
    private static Term cast(Arguments arguments) {
        Type target = named(arguments);
        if (LegacyLayouts.areIn(arguments.type(0))) {
            target = Parser.type(LegacyLayouts.marked(target.toString()));
        }
        ZoneId zone = ConversionFunctions.declaredZone(arguments.type(0));
        if (zone != null && target.bare() instanceof ZonedType time && time.declaredZone() == null) {
            Type zoned = time instanceof DateTimeType ? new DateTimeType(zone) : new DateTime64Type(time.scale(), zone);
            target = target.isNullable() ? zoned.nullable() : zoned;
        }
        return Casts.to(target, arguments.get(0));
    }

    private static Type named(Arguments arguments) {
        return Parser.type(arguments.constantText(1));
    }

    private static Term accurate(Arguments arguments) {
        Type target = named(arguments);
        Term term = arguments.get(0);
        if (target.bare().isContainer()) {
            throw PenstockException.unsupported("accurateCast to " + target);
        }
        ErrorCode code = term.type().bare().isText()
                ? CANNOT_PARSE_TEXT
                : target.bare() instanceof DecimalType ? DECIMAL_OVERFLOW : CANNOT_CONVERT_TYPE;
        return Casts.to(
                target,
                Terms.sql(
                        term.type().isNullable() ? target.bare().nullable() : target.bare(),
                        "CASE WHEN {0} IS NOT NULL THEN coalesce({1}, {2}) END",
                        term,
                        AccurateCasts.accurateCastOrNull(target.bare(), term),
                        Terms.failure(target, code, "A value of " + term.type() + " has no equal in " + target)));
    }
}

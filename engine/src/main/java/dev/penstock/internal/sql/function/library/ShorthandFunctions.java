package dev.penstock.internal.sql.function.library;

import static dev.penstock.internal.base.type.IntegerType.INT32;
import static dev.penstock.internal.base.type.IntegerType.UINT16;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.ARRAY;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;

import com.google.common.collect.Lists;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.KernelTerms;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;

/** The functions that are short expressions of functions from several families. */
final class ShorthandFunctions {
    private static final long DAYS_FROM_YEAR_ZERO_TO_1970 = 719_528;

    static final List<FunctionDefinition> TIMES = List.of(
            scalar("toDateTime32")
                    .takes(ANY)
                    .optional(TEXT)
                    .by(arguments -> arguments.call("toDateTime", arguments.all())),
            scalar("fromDaysSinceYearZero", "FROM_DAYS")
                    .takes(INTEGER)
                    .by(arguments -> day(SimpleType.DATE, UINT16, arguments)),
            scalar("fromDaysSinceYearZero32").takes(INTEGER).by(arguments -> day(SimpleType.DATE32, INT32, arguments)));

    static final List<FunctionDefinition> ARRAYS =
            List.of(scalar("arrayJaccardIndex").takes(ARRAY, ARRAY).by(ShorthandFunctions::jaccardIndex));

    static final List<FunctionDefinition> CONDITIONS = List.of(scalar("firstNonDefault")
            .takes(ANY)
            .repeated(ANY)
            .with(SEES_NULLS)
            .by(ShorthandFunctions::firstNonDefault));

    private ShorthandFunctions() {}

    private static Term day(Type date, IntegerType storage, Arguments arguments) {
        return KernelTerms.map(date, arguments.get(0), days -> storage.wrap(days - DAYS_FROM_YEAR_ZERO_TO_1970));
    }

    /** As in ClickHouse, a repeated element counts once in the intersection, and each time in the union. */
    private static Term jaccardIndex(Arguments arguments) {
        Term lengths = arguments.call(
                "plus", arguments.call("length", arguments.get(0)), arguments.call("length", arguments.get(1)));
        return Terms.let(
                arguments.call("length", arguments.call("arrayIntersect", arguments.all())),
                shared -> arguments.call("divide", shared, arguments.call("minus", lengths, shared)));
    }

    /** The default of a Nullable argument is NULL, not zero. */
    private static Term firstNonDefault(Arguments arguments) {
        Type type = Supertypes.of(arguments.types());
        Term result = Constant.defaultOf(type);
        for (Term value : Lists.reverse(arguments.all())) {
            Term isSet = value.type().isNullable()
                    ? BasicTerms.isNotNull(value)
                    : BasicTerms.isDistinct(value, Constant.defaultOf(value.type()));
            result = BasicTerms.ifElse(type, isSet, Casts.to(type, value), result);
        }
        return result;
    }
}

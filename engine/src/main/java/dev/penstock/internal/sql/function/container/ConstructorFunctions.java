package dev.penstock.internal.sql.function.container;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.COLUMN_WITHOUT_ARGUMENTS;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.penstock.spi.ErrorCode.TOO_LARGE_ARRAY_SIZE;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes arrays, tuples and maps. */
public final class ConstructorFunctions {
    public static final List<FunctionDefinition> ROWS = Stream.concat(
                    Stream.of(
                            constructor("array").by(ConstructorFunctions::array),
                            constructor("tuple", ANY)
                                    .by(arguments -> tuple(new TupleType(arguments.types()), arguments.all())),
                            constructor("map").by(ConstructorFunctions::map),
                            scalar("range")
                                    .takes(INTEGER)
                                    .optional(INTEGER, INTEGER)
                                    .with(SEES_NULLS)
                                    .by(ConstructorFunctions::range),
                            scalar("arrayWithConstant")
                                    .takes(INTEGER, ANY)
                                    .with(SEES_NULLS)
                                    .by(arguments -> copies(
                                            arguments.get(0), ContainerTerms.withoutLowCardinality(arguments.get(1))))),
                    Stream.<Type>concat(
                                    Arrays.stream(IntegerType.values()),
                                    Stream.of(
                                            FLOAT32,
                                            FLOAT64,
                                            SimpleType.STRING,
                                            SimpleType.DATE,
                                            new DateTimeType(null)))
                            .map(type -> scalar("emptyArray" + type)
                                    .with(COLUMN_WITHOUT_ARGUMENTS)
                                    .by(arguments -> Constant.defaultOf(new ArrayType(type)))))
            .toList();

    private ConstructorFunctions() {}

    private static FunctionDefinition.Builder constructor(String name, ParameterType... required) {
        return scalar(name).takes(required).repeated(ANY).with(SEES_NULLS, SEES_LOW_CARDINALITY);
    }

    static Term copies(Term count, Term value) {
        return ContainerTerms.failingIf(
                Terms.condition("{0} NOT BETWEEN 0 AND " + ContainerTerms.LONGEST_MADE_ARRAY, count),
                TOO_LARGE_ARRAY_SIZE,
                "A function can make an array of 0 to " + ContainerTerms.LONGEST_MADE_ARRAY + " elements",
                Terms.sql(
                        new ArrayType(value.type()),
                        // DuckDB's repeat copies the value with a call for each element.
                        "list_transform(range(" + bounded("{0}", "{0}", "0") + "), {1})",
                        count,
                        Terms.lambda(INT64, index -> value)));
    }

    /** DuckDB computes a constant even in a branch that is not taken, so a test around a huge array does not spare it. */
    private static String bounded(String count, String bound, String otherwise) {
        return "CAST(CASE WHEN %s <= %d THEN %s ELSE %s END AS BIGINT)"
                .formatted(count, ContainerTerms.LONGEST_MADE_ARRAY, bound, otherwise);
    }

    private static Term array(Arguments arguments) {
        List<Term> elements = Casts.withCommonType(arguments.all(), i -> true);
        ArrayType type = new ArrayType(Casts.commonType(elements));
        return list(type, Casts.each(type.element(), elements));
    }

    private static Term tuple(TupleType type, List<Term> elements) {
        return areConstants(elements) ? Casts.constantOf(type, elements) : Terms.tuple(type, elements);
    }

    private static Term map(Arguments arguments) {
        if (arguments.count() % 2 != 0) {
            throw new PenstockException(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function map needs a value after each key");
        }
        List<Term> terms =
                Casts.withCommonType(Casts.withCommonType(arguments.all(), i -> i % 2 == 0), i -> i % 2 == 1);
        MapType type = new MapType(everyOther(terms, 0), everyOther(terms, 1));
        List<Term> entries = IntStream.range(0, arguments.count() / 2)
                .mapToObj(i ->
                        List.of(Casts.to(type.key(), terms.get(2 * i)), Casts.to(type.value(), terms.get(2 * i + 1))))
                .map(pair -> tuple(type.entry(), pair))
                .toList();
        return list(type, entries);
    }

    private static Type everyOther(List<Term> terms, int first) {
        return Casts.commonType(IntStream.range(0, terms.size() / 2)
                .mapToObj(i -> terms.get(2 * i + first))
                .toList());
    }

    private static Term range(Arguments arguments) {
        ArrayType type = new ArrayType(
                Supertypes.of(arguments.types().stream().map(Type::bare).toList()));
        List<Term> bounds = new ArrayList<>(arguments.all());
        if (bounds.size() == 1) {
            bounds.add(0, Constant.of(0));
        }
        if (bounds.size() == 2) {
            bounds.add(Constant.of(1));
        }
        // Only a HUGEINT holds the distance between any two integers.
        String start = "CAST({0} AS HUGEINT)";
        String step = "CAST({2} AS HUGEINT)";
        String count =
                "greatest((CAST({1} AS HUGEINT) - %s + %s - sign(%2$s)) // nullif(%2$s, 0), 0)".formatted(start, step);
        Term range = bounds.stream().anyMatch(bound -> bound.type().bare() == UINT64) && arguments.count() > 1
                ? Terms.sql(
                        type,
                        "list_transform(range(" + bounded(count, count, "0") + "), {3})",
                        bounds.get(0),
                        bounds.get(1),
                        bounds.get(2),
                        Terms.lambda(
                                INT64,
                                index -> Terms.sql(
                                        type.element(),
                                        start + " + {1} * " + step,
                                        bounds.get(0),
                                        index,
                                        bounds.get(2))))
                : Terms.sql(
                        type,
                        "range(CAST({0} AS BIGINT), %s, CAST({2} AS BIGINT))"
                                .formatted(bounded(count, "CAST({1} AS HUGEINT)", start)),
                        bounds);
        String isNegative = arguments.count() == 1 ? "CAST({1} AS HUGEINT) < 0" : "false";
        Term checked = ContainerTerms.failingIf(
                Terms.condition(
                        UINT8,
                        "CASE WHEN %s = 0 THEN %s <> CAST({1} AS HUGEINT) ELSE %s OR %s > %d END"
                                .formatted(step, start, isNegative, count, ContainerTerms.LONGEST_MADE_ARRAY),
                        bounds),
                ARGUMENT_OUT_OF_BOUND,
                "A range needs a step other than 0, and has 0 to " + ContainerTerms.LONGEST_MADE_ARRAY + " elements",
                range);
        return arguments.types().stream().noneMatch(Type::isNullable)
                ? checked
                : ContainerTerms.failingIf(
                        Terms.condition(UINT8, Terms.holes(3, "{%d} IS NULL", " OR "), bounds),
                        BAD_ARGUMENTS,
                        "An argument of range cannot be NULL",
                        checked);
    }

    private static Term list(Type type, List<Term> elements) {
        return areConstants(elements)
                ? Casts.constantOf(type, elements)
                : Terms.sql(type, "[" + Terms.holes(elements.size(), "{%d}", ", ") + "]", elements);
    }

    /** A container of constants is a constant, so that long lists cost DuckDB nothing to evaluate. */
    private static boolean areConstants(List<Term> elements) {
        return elements.stream().allMatch(Constant.class::isInstance);
    }
}

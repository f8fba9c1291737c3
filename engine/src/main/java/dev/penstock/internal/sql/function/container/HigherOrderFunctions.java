package dev.penstock.internal.sql.function.container;

import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.DROPS_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.HIGHER_ORDER;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.ARRAY;
import static dev.penstock.spi.ErrorCode.TYPE_MISMATCH;

import com.google.common.collect.Lists;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionBinder;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Lambda;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Applies a lambda to the elements of arrays. */
public final class HigherOrderFunctions {
    public static final List<FunctionDefinition> ROWS = List.of(
            needingLambda("arrayMap", LambdaApplication::results),
            needingLambda("arrayFilter", LambdaApplication::filtered),
            over("arrayExists", each -> Terms.condition("list_contains({0}, true)", each.flags())),
            over("arrayAll", each -> Terms.condition("NOT list_contains({0}, false)", each.flags())),
            over("arrayCount", each -> Terms.sql(UINT32, "len({0})", each.filtered())),
            needingLambda("arrayFirst", each -> Containers.orDefault(passing(each, 1, false))),
            needingLambda("arrayLast", each -> Containers.orDefault(passing(each, -1, false))),
            needingLambda("arrayFirstOrNull", each -> passing(each, 1, true)),
            needingLambda("arrayLastOrNull", each -> passing(each, -1, true)),
            needingLambda(
                    "arrayFirstIndex",
                    each -> Terms.sql(UINT32, "coalesce(list_position({0}, true), 0)", each.flags())),
            needingLambda(
                    "arrayLastIndex",
                    each -> Terms.sql(
                            UINT32,
                            "coalesce(len({1}) + 1 - list_position(list_reverse({0}), true), 0)",
                            each.flags(),
                            each.first())),
            over("arraySort", each -> each.sorted(false)),
            over("arrayReverseSort", each -> each.sorted(true)),
            needingLambda("arrayFill", each -> byFlags(each, each.first().type(), HigherOrderFunctions::filled)),
            needingLambda(
                    "arrayReverseFill",
                    each -> byFlags(
                            each,
                            each.first().type(),
                            (values, flags) -> Lists.reverse(filled(Lists.reverse(values), Lists.reverse(flags))))),
            needingLambda("arraySplit", each -> split(each, 0)),
            needingLambda("arrayReverseSplit", each -> split(each, 1)),
            scalar("arrayFold")
                    .takes(ARRAY, ANY)
                    .repeated(ANY)
                    .with(HIGHER_ORDER, SEES_NULLS, DROPS_LOW_CARDINALITY)
                    .by(HigherOrderFunctions::fold));

    private HigherOrderFunctions() {}

    static FunctionDefinition over(String name, Function<LambdaApplication, Term> function) {
        return row(name, arguments -> function.apply(LambdaApplication.of(arguments)));
    }

    private static FunctionDefinition needingLambda(String name, Function<LambdaApplication, Term> function) {
        return row(name, arguments -> function.apply(LambdaApplication.requiringLambda(arguments)));
    }

    private static FunctionDefinition row(String name, FunctionBinder binder) {
        return scalar(name).takes(ARRAY).repeated(ARRAY).with(HIGHER_ORDER).by(binder);
    }

    private static Term passing(LambdaApplication each, int index, boolean orNull) {
        Type element = Containers.element(each.first());
        if (orNull && element.isArrayOrMap()) {
            throw PenstockException.unsupported("A Nullable " + element);
        }
        return Terms.sql(orNull ? element.nullable() : element, "list_extract({0}, " + index + ")", each.filtered());
    }

    private static Term byFlags(LambdaApplication each, Type type, BiFunction<List<?>, List<?>, List<?>> function) {
        return withLambdaResults(type, each.first(), each.flags(), function);
    }

    /** Computes in Java on an array and on what a lambda made of it. */
    static Term withLambdaResults(Type type, Term array, Term results, BiFunction<List<?>, List<?>, List<?>> function) {
        return Terms.java(type, values -> function.apply((List<?>) values[0], (List<?>) values[1]), array, results);
    }

    private static List<?> filled(List<?> values, List<?> flags) {
        List<@Nullable Object> filled = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            filled.add(i == 0 || flags.get(i).equals(1L) ? values.get(i) : filled.get(i - 1));
        }
        return filled;
    }

    /** Cuts so many places after the start of each element whose result is true. */
    private static Term split(LambdaApplication each, int shift) {
        return byFlags(each, new ArrayType(each.first().type()), (values, flags) -> {
            List<List<?>> parts = new ArrayList<>();
            int start = 0;
            for (int end = 1; end <= values.size(); end++) {
                if (end == values.size() || flags.get(end - shift).equals(1L)) {
                    parts.add(values.subList(start, end));
                    start = end;
                }
            }
            return parts;
        });
    }

    private static Term fold(Arguments arguments) {
        List<Term> arrays = Containers.withoutLowCardinality(arguments.all().subList(0, arguments.count() - 1));
        Term initial = Containers.withoutLowCardinality(arguments.get(arrays.size()));
        if (!arrays.stream().allMatch(array -> array.type() instanceof ArrayType)) {
            throw arguments.illegalTypes();
        }
        Term items = arrays.size() > 1 ? Containers.zip(arrays) : arrays.get(0);

        // DuckDB folds in one type, so both the elements and the accumulator travel in a pair.
        TupleType pair = new TupleType(List.of(initial.type(), Containers.element(items)));
        Term noItem = Constant.defaultOf(Containers.element(items));
        Variable before = Variable.fresh(pair);
        Variable next = Variable.fresh(pair);
        Term step = Containers.withoutLowCardinality(LambdaApplication.apply(
                LambdaApplication.lambdaOf(arguments),
                List.of(Terms.element(before, 0)),
                Terms.element(next, 1),
                arrays.size() > 1));
        if (!step.type().equals(initial.type())) {
            throw new PenstockException(
                    TYPE_MISMATCH,
                    "The lambda of arrayFold gives a %s, but its accumulator is a %s. Convert one of them with CAST"
                            .formatted(step.type(), initial.type()));
        }
        Term folded = Terms.sql(
                pair,
                "list_reduce({0}, {1}, {2})",
                Terms.mapElements(items, item -> Terms.tuple(pair, List.of(Constant.defaultOf(initial.type()), item))),
                new Lambda(List.of(before, next), Terms.tuple(pair, List.of(step, noItem))),
                Terms.tuple(pair, List.of(initial, noItem)));
        return Terms.element(folded, 0);
    }
}

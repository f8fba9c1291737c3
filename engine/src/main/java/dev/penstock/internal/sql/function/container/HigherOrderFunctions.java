package dev.penstock.internal.sql.function.container;

import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.DROPS_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.HIGHER_ORDER;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.ARRAY;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.spi.ErrorCode.TYPE_MISMATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionBinder;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Lambda;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.function.Function;

/** Applies a lambda to the elements of arrays. */
public final class HigherOrderFunctions {
    public static final List<FunctionDefinition> ROWS = List.of(
            needingLambda("arrayMap", LambdaApplication::results),
            needingLambda("arrayFilter", LambdaApplication::filtered),
            over("arrayExists", each -> Terms.condition("list_contains({0}, true)", each.flags())),
            over("arrayAll", each -> Terms.condition("NOT list_contains({0}, false)", each.flags())),
            over("arrayCount", each -> Terms.sql(UINT32, "len({0})", each.filtered())),
            needingLambda("arrayFirst", each -> ContainerTerms.orDefault(passing(each, 1, false))),
            needingLambda("arrayLast", each -> ContainerTerms.orDefault(passing(each, -1, false))),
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
            partialSort("arrayPartialSort", false),
            partialSort("arrayPartialReverseSort", true),
            needingLambda("arrayFill", each -> fill(each, 1)),
            needingLambda("arrayReverseFill", each -> fill(each, -1)),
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

    /** The order of the elements beyond the limit is unspecified, so they are sorted too. */
    private static FunctionDefinition partialSort(String name, boolean descending) {
        return scalar(name)
                .takes(INTEGER, ARRAY)
                .repeated(ARRAY)
                .with(HIGHER_ORDER)
                .by(arguments -> LambdaApplication.of(arguments.withoutFirst()).sorted(descending));
    }

    private static Term passing(LambdaApplication each, int index, boolean orNull) {
        Type element = ContainerTerms.element(each.first());
        if (orNull && element.isArrayOrMap()) {
            throw PenstockException.unsupported("A Nullable " + element);
        }
        return Terms.sql(orNull ? element.nullable() : element, "list_extract({0}, " + index + ")", each.filtered());
    }

    /** Going in a direction, which is 1 or -1, an element whose result is false becomes the one before it. */
    private static Term fill(LambdaApplication each, int direction) {
        ColumnKernel kernel = input -> {
            ArrayColumn arrays = input.arrays(0);
            LongColumn flags = (LongColumn) input.arrays(1).elements();
            int[] sources = new int[flags.size()];
            for (int row = 0; row < arrays.size(); row++) {
                int first = direction > 0 ? arrays.start(row) : arrays.end(row) - 1;
                for (int i = first; i >= arrays.start(row) && i < arrays.end(row); i += direction) {
                    sources[i] = i == first || flags.getLong(i) != 0 ? i : sources[i - direction];
                }
            }
            return arrays.withElements(arrays.elements().take(sources));
        };
        return Terms.kernel(each.first().type(), kernel, each.first(), each.flags());
    }

    /** Cuts so many places after the start of each element whose result is true. */
    private static Term split(LambdaApplication each, int shift) {
        ColumnKernel kernel = input -> {
            ArrayColumn arrays = input.arrays(0);
            LongColumn flags = (LongColumn) input.arrays(1).elements();
            ArrayColumn parts = new ArrayColumn(arrays.elements());
            ArrayColumn results = new ArrayColumn(parts);
            for (int row = 0; row < arrays.size(); row++) {
                for (int end = arrays.start(row) + 1; end <= arrays.end(row); end++) {
                    if (end == arrays.end(row) || flags.getLong(end - shift) != 0) {
                        parts.endValueAt(end);
                    }
                }
                results.endValue();
            }
            return results;
        };
        return Terms.kernel(new ArrayType(each.first().type()), kernel, each.first(), each.flags());
    }

    private static Term fold(Arguments arguments) {
        List<Term> arrays = ContainerTerms.withoutLowCardinality(arguments.all().subList(0, arguments.count() - 1));
        Term initial = ContainerTerms.withoutLowCardinality(arguments.get(arrays.size()));
        if (!arrays.stream().allMatch(array -> array.type() instanceof ArrayType)) {
            throw arguments.illegalTypes();
        }
        Term items = arrays.size() > 1 ? ContainerTerms.zip(arrays) : arrays.get(0);

        Type item = ContainerTerms.element(items);
        if (initial.type() instanceof IntegerType total
                && item instanceof IntegerType element
                && total.holds(element)) {
            Variable before = Variable.fresh(total);
            Variable next = Variable.fresh(total);
            return Terms.sql(
                    total,
                    "list_reduce({0}, {1}, CAST({2} AS {type}))",
                    Terms.sql(new ArrayType(total), "{0}", items),
                    new Lambda(List.of(before, next), step(arguments, before, Terms.sql(element, "{0}", next))),
                    initial);
        }
        // DuckDB folds in one type, so other elements travel in a pair with the accumulator.
        TupleType pair = new TupleType(List.of(initial.type(), item));
        Term noItem = Constant.defaultOf(item);
        Variable before = Variable.fresh(pair);
        Variable next = Variable.fresh(pair);
        Term step = step(arguments, Terms.element(before, 0), Terms.element(next, 1));
        Term folded = Terms.sql(
                pair,
                "list_reduce({0}, {1}, {2})",
                Terms.mapElements(items, each -> Terms.tuple(pair, List.of(Constant.defaultOf(initial.type()), each))),
                new Lambda(List.of(before, next), Terms.tuple(pair, List.of(step, noItem))),
                Terms.tuple(pair, List.of(initial, noItem)));
        return Terms.element(folded, 0);
    }

    private static Term step(Arguments arguments, Term accumulator, Term item) {
        Term step = ContainerTerms.withoutLowCardinality(LambdaApplication.apply(
                LambdaApplication.lambdaOf(arguments), List.of(accumulator), item, arguments.count() > 2));
        if (!step.type().equals(accumulator.type())) {
            throw new PenstockException(
                    TYPE_MISMATCH,
                    "The lambda of arrayFold gives a %s, but its accumulator is a %s. Convert one of them with CAST"
                            .formatted(step.type(), accumulator.type()));
        }
        return step;
    }
}

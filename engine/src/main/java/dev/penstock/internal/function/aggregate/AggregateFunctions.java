package dev.penstock.internal.function.aggregate;

import static dev.penstock.internal.error.ErrorCode.ILLEGAL_AGGREGATION;
import static dev.penstock.internal.function.FunctionRow.Option.AGGREGATE;
import static dev.penstock.internal.function.FunctionRow.Option.ANY_CASE;
import static dev.penstock.internal.function.FunctionRow.Option.DROPS_LOW_CARDINALITY;
import static dev.penstock.internal.function.FunctionRow.Option.SEES_NULLS;
import static dev.penstock.internal.function.FunctionRow.scalar;
import static dev.penstock.internal.function.Parameter.ANY;
import static dev.penstock.internal.function.Parameter.ARRAY;
import static dev.penstock.internal.function.Parameter.TEXT;

import dev.penstock.internal.aggregate.AggregateCall;
import dev.penstock.internal.aggregate.AggregateRow;
import dev.penstock.internal.aggregate.AggregateRow.Trait;
import dev.penstock.internal.aggregate.AggregateTable;
import dev.penstock.internal.aggregate.ElementGroup;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.function.Arguments;
import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.function.Parameter;
import dev.penstock.internal.function.Signature;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.AggregateFunctionType;
import dev.penstock.internal.type.ArrayType;
import dev.penstock.internal.type.Type;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Adds the names of aggregate functions to the function table, with the scalar functions that work on aggregate states.
 */
public final class AggregateFunctions {
    private static final Parameter STATE = new Parameter("AggregateFunction", AggregateFunctionType.class::isInstance);

    public static final List<FunctionRow> ROWS = Stream.concat(
                    AggregateTable.ROWS.stream().map(AggregateFunctions::listed),
                    Stream.of(
                            scalar("finalizeAggregation").takes(STATE).by(AggregateFunctions::finish),
                            scalar("arrayReduce")
                                    .takes(TEXT, ARRAY)
                                    .repeated(ARRAY)
                                    .with(DROPS_LOW_CARDINALITY)
                                    .by(arguments -> reduce(arguments, rest(arguments))),
                            scalar("initializeAggregation")
                                    .takes(TEXT, ANY)
                                    .repeated(ANY)
                                    .with(SEES_NULLS, DROPS_LOW_CARDINALITY)
                                    .by(AggregateFunctions::ofOneRow)))
            .toList();

    private AggregateFunctions() {}

    /** Makes the name known to listings and to suggestions. Its calls are bound by {@link Aggregates}. */
    private static FunctionRow listed(AggregateRow row) {
        List<Parameter> parameters = row.operands().stream()
                .map(operand -> new Parameter(operand.description(), operand::accepts))
                .toList();
        int last = parameters.size() - 1;
        int required = row.has(Trait.OPTIONAL) ? last : parameters.size();
        return new FunctionRow(
                row.names(),
                row.has(Trait.ANY_CASE) ? Set.of(AGGREGATE, ANY_CASE) : Set.of(AGGREGATE),
                new Signature(
                        parameters.subList(0, required),
                        parameters.subList(required, parameters.size()),
                        row.has(Trait.REPEATED) ? parameters.get(last) : null),
                arguments -> {
                    throw new PenstockException(
                            ILLEGAL_AGGREGATION,
                            "Aggregate function " + row.names().get(0) + " is not allowed here");
                });
    }

    private static Term finish(Arguments arguments) {
        AggregateFunctionType type = (AggregateFunctionType) arguments.type(0);
        return AggregateCall.of(type).bind().finish().apply(Terms.retyped(arguments.get(0), type.layout()));
    }

    private static Term ofOneRow(Arguments arguments) {
        return reduce(
                arguments,
                rest(arguments).stream()
                        .map(value -> Terms.sql(new ArrayType(value.type()), "[{0}]", value))
                        .toList());
    }

    private static List<Term> rest(Arguments arguments) {
        return arguments.all().subList(1, arguments.count());
    }

    private static Term reduce(Arguments arguments, List<Term> arrays) {
        List<Type> types = arrays.stream()
                .map(array -> ((ArrayType) array.type()).element())
                .toList();
        return ElementGroup.fold(
                arrays,
                Parser.aggregate(arguments.constantText(0), types).bind().result());
    }
}

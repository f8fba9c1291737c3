package dev.penstock.internal.sql.function.aggregate;

import static dev.penstock.internal.sql.function.FunctionDefinition.Option.AGGREGATE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.DROPS_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.ARRAY;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.ILLEGAL_AGGREGATION;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.aggregate.AggregateCall;
import dev.penstock.internal.sql.aggregate.AggregateDefinition;
import dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait;
import dev.penstock.internal.sql.aggregate.AggregateRegistry;
import dev.penstock.internal.sql.aggregate.term.AggregatedArray;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.Signature;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Adds the names of aggregate functions to the function table, with the scalar functions that work on aggregate states.
 */
public final class AggregateFunctions {
    private static final ParameterType STATE =
            new ParameterType("AggregateFunction", AggregateFunctionType.class::isInstance);

    public static final List<FunctionDefinition> ROWS = Stream.concat(
                    AggregateRegistry.ROWS.stream().map(AggregateFunctions::listed),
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
    private static FunctionDefinition listed(AggregateDefinition row) {
        List<ParameterType> parameters = row.operands().stream()
                .map(operand -> new ParameterType(operand.description(), operand::accepts))
                .toList();
        int last = parameters.size() - 1;
        int required = row.has(Trait.OPTIONAL) ? last : parameters.size();
        return new FunctionDefinition(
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
        return AggregatedArray.fold(
                arrays,
                Parser.aggregate(arguments.constantText(0), types)
                        .inLayout(arguments.environment().makesLegacyStates())
                        .bind()
                        .result());
    }
}

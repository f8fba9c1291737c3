package dev.penstock.internal.sql.function;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.aggregate.AggregateCall;
import dev.penstock.internal.sql.aggregate.AggregateRegistry;
import dev.penstock.internal.sql.aggregate.term.AggregatedRelation;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.WindowSpec;
import dev.penstock.internal.sql.syntax.Expression;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.Stream;

/** Resolves the aggregate function calls of one statement into typed plan terms. */
public final class AggregateCallResolver {
    private final FunctionContext environment;
    private final FunctionRegistry table;

    AggregateCallResolver(FunctionContext environment, FunctionRegistry table) {
        this.environment = environment;
        this.table = table;
    }

    public boolean isAggregate(String name) {
        return table.find(name).stream().allMatch(row -> row.has(FunctionDefinition.Option.AGGREGATE))
                && AggregateRegistry.has(name);
    }

    /** Whether an expression calls an aggregate function outside its subqueries and windows. */
    public boolean hasAggregate(Expression expression) {
        return (expression instanceof Expression.FunctionCall call && isAggregate(call.name()))
                || expression.children().stream().anyMatch(this::hasAggregate);
    }

    /** The arguments are variables or constants. The result belongs among the aggregates of an {@link Aggregate}. */
    public Term call(String name, List<Term> parameters, List<Term> arguments) {
        return call(name, parameters, arguments, AggregatedRelation.unordered());
    }

    /** The aggregate as a window function. */
    public Term over(String name, List<Term> parameters, List<Term> arguments, WindowSpec window) {
        return call(name, parameters, arguments, AggregatedRelation.over(window));
    }

    private Term call(String name, List<Term> parameters, List<Term> arguments, AggregatedRows rows) {
        if (name.matches("(?i)group_?concat|string_agg") && arguments.size() == 2) {
            // A second argument is the separator, in place of the first parameter.
            List<Term> moved = Stream.concat(
                            Stream.of(arguments.get(1)), parameters.stream().skip(1))
                    .toList();
            return call(name, moved, arguments.subList(0, 1), rows);
        }
        if (name.matches("(?i)(min|max)(If|Array|OrNull|OrDefault|State|SimpleState)*") && !arguments.isEmpty()) {
            Types.requireOrder(arguments.get(0).type(), ILLEGAL_TYPE_OF_ARGUMENT);
        } else if (name.matches("arg(Min|Max).*") && arguments.size() > 1) {
            Types.requireOrder(arguments.get(1).type(), ILLEGAL_TYPE_OF_ARGUMENT);
        }
        return new AggregateCall(
                        name,
                        parameters.stream()
                                .map(parameter -> value(name, parameter))
                                .toList(),
                        arguments.stream().map(Term::type).toList(),
                        environment.makesLegacyStates())
                .bind()
                .result()
                .apply(rows, arguments);
    }

    private Object value(String name, Term parameter) {
        Type type = parameter.type().bare();
        Object value = parameter.traits().isConstant() ? environment.evaluate(parameter) : null;
        if (value == null || !(type.isNumber() || type.isText())) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "A parameter of function " + name + " must be a constant number or string");
        }
        if (type instanceof DecimalType decimal) {
            return new BigDecimal((BigInteger) value, decimal.scale()).doubleValue();
        }
        return type.isText() ? value.toString() : value;
    }
}

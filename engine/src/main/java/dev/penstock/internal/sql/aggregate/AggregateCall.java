package dev.penstock.internal.sql.aggregate;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.SimpleAggregateType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.aggregate.term.AggregatedRelation;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.spi.ErrorCode;
import java.util.List;
import java.util.OptionalLong;

/**
 * A call of an aggregate function: its name with any combinators, such as {@code sumIf}, its parameters and its
 * argument types.
 *
 * @param parameters each a Long, a Double or a String
 * @param types the types of the arguments
 * @param isLegacy whether its state has the layout of Penstock 0.1
 */
public record AggregateCall(String name, List<Object> parameters, List<Type> types, boolean isLegacy) {
    public AggregateCall(String name, List<Object> parameters, List<Type> types) {
        this(name, parameters, types, false);
    }

    public AggregateCall inLayout(boolean legacy) {
        return new AggregateCall(name, parameters, types, legacy);
    }

    public Aggregator bind() {
        return AggregateRegistry.bind(this);
    }

    /** The call that made a state. */
    public static AggregateCall of(AggregateFunctionType state) {
        return new AggregateCall(state.function(), state.parameters(), state.arguments(), state.isLegacy());
    }

    /** The call that folds the values of a column. */
    public static AggregateCall of(SimpleAggregateType column) {
        return new AggregateCall(column.function(), column.parameters(), List.of(column.inner()));
    }

    AggregateCall named(String other) {
        return new AggregateCall(other, parameters, types, isLegacy);
    }

    AggregateCall withTypes(List<Type> others) {
        return new AggregateCall(name, parameters, others, isLegacy);
    }

    Type type(int index) {
        return types.get(index);
    }

    /** Stands in for the arguments where only the type of a term is wanted. */
    Type typeOf(Aggregator.Fold fold) {
        return fold.apply(
                        AggregatedRelation.unordered(),
                        types.stream().<Term>map(Variable::fresh).toList())
                .type();
    }

    /** The first parameter, which is a positive integer, if there is one. */
    OptionalLong limit() {
        if (parameters.isEmpty()) {
            return OptionalLong.empty();
        }
        if (!(parameters.get(0) instanceof Long limit) || limit <= 0) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "The parameter of function " + name + " must be a positive integer");
        }
        return OptionalLong.of(limit);
    }

    /** For a function that takes no Decimal and no wide integer. */
    void requirePlainNumbers() {
        if (!types.stream().allMatch(type -> type.isInteger() || type.kind() == TypeKind.FLOAT)) {
            throw takesOnly(ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT, "integers or floats");
        }
    }

    PenstockException lacksParameter(String meaning) {
        return new PenstockException(
                NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                "Function " + name + " needs " + meaning + " as a parameter: " + name + "(parameter)(arguments)");
    }

    PenstockException takesOnly(ErrorCode code, String expected) {
        return new PenstockException(
                code,
                "Function %s takes %s, not (%s)"
                        .formatted(
                                name,
                                expected,
                                types.stream().map(Type::toString).collect(joining(", "))));
    }
}

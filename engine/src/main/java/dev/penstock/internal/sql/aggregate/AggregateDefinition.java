package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.spi.ErrorCode.AGGREGATE_FUNCTION_DOESNT_ALLOW_PARAMETERS;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * The definition of one aggregate function: its names, the arguments that it accepts, and how to build its
 * {@link Aggregator}. The binder receives the call under the canonical name, with Nullable and LowCardinality removed
 * from the types.
 *
 * @param names the name, then its aliases
 * @param operands the last is what any further argument must be
 */
public record AggregateDefinition(
        List<String> names,
        Set<Trait> traits,
        List<Operand> operands,
        int mostParameters,
        Function<AggregateCall, Aggregator> binder) {
    public enum Trait {
        /** Its names match in any case, as those from standard SQL do. */
        ANY_CASE,
        /** Its last argument may be left out. */
        OPTIONAL,
        /** Its last argument may be repeated. */
        REPEATED,
        /** Its result is not Nullable for Nullable arguments, as that of {@code count} is not. */
        NEVER_NULL,
        /** It is {@link #NEVER_NULL} only in the layout of Penstock 0.1, whose states do not say whether they have a row. */
        LEGACY_NEVER_NULL,
        /** It takes the rows in which an argument is NULL too, and its binder gets the Nullable types. */
        RESPECTS_NULLS,
        /** Its result is one of the values of its first argument, and keeps a SimpleAggregateFunction type. */
        CHOOSES,
        /** Its parameters matter only once a state is finished, so any may be given then. */
        LATE_PARAMETERS,
        /** Its state is one of ClickHouse's sketches, and had another layout in Penstock 0.1. */
        SKETCH
    }

    /** The types that one argument may have. */
    public enum Operand {
        ANY("Any"),
        INTEGER("Integer"),
        NUMBER("Number"),
        NUMBER_OR_TIME("Number, Date or DateTime"),
        /** Also a Decimal of more than 38 digits. */
        ADDEND("Number"),
        ADDEND_OR_TIME("Number, Date or DateTime"),
        TEXT("String"),
        CONDITION("UInt8"),
        BITMAP("Bitmap"),
        CONTAINER("Array or Tuple");

        private final String description;

        Operand(String description) {
            this.description = description;
        }

        public String description() {
            return description;
        }

        public boolean accepts(Type type) {
            return switch (this) {
                case ANY -> true;
                case INTEGER -> type.isInteger();
                case NUMBER -> type.isNumber();
                case NUMBER_OR_TIME -> type.isNumber() || type.isDate() || type.isDateTime();
                case ADDEND -> type.isNumber() || type.isDecimal();
                case ADDEND_OR_TIME -> type.isDecimal() || NUMBER_OR_TIME.accepts(type);
                case TEXT -> type.isText();
                case CONDITION -> type == UINT8 || type == SimpleType.BOOL || type == SimpleType.NOTHING;
                case BITMAP ->
                    type instanceof AggregateFunctionType state
                            && state.function().equals("groupBitmap");
                case CONTAINER -> type.kind() == TypeKind.ARRAY || type.kind() == TypeKind.TUPLE;
            };
        }
    }

    static Builder aggregate(String... names) {
        return new Builder(List.of(names));
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    void checkCounts(AggregateCall call) {
        int surplus = call.types().size() - operands.size();
        if (surplus < (has(Trait.OPTIONAL) ? -1 : 0) || (surplus > 0 && !has(Trait.REPEATED))) {
            throw call.takesOnly(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, signature());
        }
        if (call.parameters().size() > mostParameters) {
            throw mostParameters == 0
                    ? new PenstockException(
                            AGGREGATE_FUNCTION_DOESNT_ALLOW_PARAMETERS,
                            "Function " + call.name() + " takes no parameters")
                    : new PenstockException(
                            NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                            "Function " + call.name() + " has too many parameters: it takes " + mostParameters);
        }
    }

    void checkTypes(AggregateCall call) {
        for (int i = 0; i < call.types().size(); i++) {
            if (!operands.get(Math.min(i, operands.size() - 1)).accepts(call.type(i))) {
                throw call.takesOnly(ILLEGAL_TYPE_OF_ARGUMENT, signature());
            }
        }
    }

    private String signature() {
        return operands.stream()
                .map(Operand::description)
                .collect(joining(", ", "(", has(Trait.REPEATED) ? "...)" : ")"));
    }

    static final class Builder {
        private final List<String> names;
        private final Set<Trait> traits = new HashSet<>();
        private List<Operand> operands = List.of(Operand.ANY);
        private int mostParameters;

        private Builder(List<String> names) {
            this.names = names;
        }

        Builder with(Trait... added) {
            traits.addAll(List.of(added));
            return this;
        }

        Builder takes(Operand... given) {
            operands = List.of(given);
            return this;
        }

        Builder parameters(int most) {
            mostParameters = most;
            return this;
        }

        AggregateDefinition by(Function<AggregateCall, Aggregator> binder) {
            return new AggregateDefinition(names, Set.copyOf(traits), operands, mostParameters, binder);
        }
    }
}

package dev.penstock.internal.sql.aggregate;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.SimpleAggregateType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import java.util.List;

/**
 * Creates and validates AggregateFunction and SimpleAggregateFunction types. It lives here because only the aggregate
 * function knows the layout of its state.
 */
public final class AggregateTypes {
    private static final List<String> SIMPLE = List.of(
            "any",
            "anyLast",
            "min",
            "max",
            "sum",
            "sumWithOverflow",
            "groupBitAnd",
            "groupBitOr",
            "groupBitXor",
            "sumMap",
            "minMap",
            "maxMap",
            "sumMappedArrays",
            "minMappedArrays",
            "maxMappedArrays",
            "groupArrayArray",
            "groupUniqArrayArray",
            "groupUniqArrayArrayMap");

    private AggregateTypes() {}

    public static AggregateFunctionType state(AggregateCall given) {
        AggregateCall call = canonical(given);
        return new AggregateFunctionType(
                call.name(),
                call.parameters(),
                call.types(),
                call.typeOf(call.bind().state()),
                meaning(call),
                call.isLegacy(),
                StateCodecs.FORMAT);
    }

    /** A type that is written out keeps the LowCardinality of its arguments, though that changes nothing in a state. */
    public static AggregateFunctionType declaredState(AggregateCall call) {
        AggregateFunctionType state = state(call);
        return new AggregateFunctionType(
                state.function(),
                state.parameters(),
                call.types(),
                state.layout(),
                state.meaning(),
                state.isLegacy(),
                state.format());
    }

    /** The one argument of the call has the type of the values. */
    public static SimpleAggregateType simple(AggregateCall call) {
        String name = AggregateRegistry.parse(call.name()).canonical();
        if (!SIMPLE.contains(name) || call.types().size() != 1) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "SimpleAggregateFunction takes one of " + String.join(", ", SIMPLE)
                            + ", and one type. Use AggregateFunction for other functions");
        }
        Type type = call.type(0) instanceof SimpleAggregateType simple ? simple.inner() : call.type(0);
        Type result = call.typeOf(call.bind().result());
        if (!representation(result).equals(representation(type))) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "Function %s of %s gives %s, so its SimpleAggregateFunction must hold that type"
                            .formatted(name, type, result));
        }
        return new SimpleAggregateType(name, call.parameters(), type);
    }

    /** Aggregates see no LowCardinality, at any depth. A function that has always had one layout is never legacy. */
    static AggregateCall canonical(AggregateCall call) {
        AggregateRegistry.Name name = AggregateRegistry.parse(call.name());
        return new AggregateCall(
                name.canonical(),
                call.parameters(),
                call.types().stream()
                        .map(type -> type instanceof SimpleAggregateType
                                ? type
                                : Types.mapLeafTypes(type, Type::withoutLowCardinality))
                        .toList(),
                call.isLegacy() && name.row().has(AggregateDefinition.Trait.SKETCH));
    }

    /** Equal for calls that can take each other's states. */
    private static String meaning(AggregateCall call) {
        if (call.name().equals("count")) {
            return call.name();
        }
        AggregateRegistry.Name name = AggregateRegistry.parse(call.name());
        boolean late = name.row().has(AggregateDefinition.Trait.LATE_PARAMETERS)
                && !name.combinators().contains(Combinator.RESAMPLE);
        return call.name().replaceFirst("^quantiles", "quantile")
                + (late ? "" : call.parameters())
                + call.types().stream().map(AggregateTypes::representation).toList();
    }

    /** Drops what only changes how values are shown. */
    private static Type representation(Type type) {
        return Types.mapLeafTypes(type, leaf -> {
            Type bare = leaf.bare();
            if (bare instanceof DateTime64Type time) {
                bare = new DateTime64Type(time.scale(), null);
            } else if (bare instanceof DateTimeType) {
                bare = DateTimeType.DATE_TIME;
            } else if (bare instanceof DecimalType decimal) {
                bare = new DecimalType(decimal.storagePrecision(), decimal.scale());
            }
            return leaf.isNullable() ? bare.nullable() : bare;
        });
    }
}

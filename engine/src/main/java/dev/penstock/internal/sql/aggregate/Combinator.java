package dev.penstock.internal.sql.aggregate;

import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand;
import dev.penstock.internal.sql.aggregate.term.AggregatedArray;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.aggregate.term.ListTerms;
import dev.penstock.internal.sql.aggregate.term.StateTerms;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * ClickHouse's aggregate combinators, such as {@code -If}, {@code -State} and {@code -Merge}. Where one suffix ends
 * with another, the longer is declared first.
 */
enum Combinator {
    IF("If"),
    DISTINCT("Distinct"),
    ARRAY("Array"),
    FOR_EACH("ForEach"),
    MAP("Map"),
    RESAMPLE("Resample"),
    OR_NULL("OrNull"),
    OR_DEFAULT("OrDefault"),
    SIMPLE_STATE("SimpleState"),
    STATE("State"),
    MERGE("Merge");

    private final String suffix;

    Combinator(String suffix) {
        this.suffix = suffix;
    }

    static Optional<Combinator> ending(String name) {
        return Arrays.stream(values())
                .filter(combinator -> name.endsWith(combinator.suffix))
                .findFirst();
    }

    String suffix() {
        return suffix;
    }

    String strip(String name) {
        return name.substring(0, name.length() - suffix.length());
    }

    /** The call's name ends in this suffix. */
    Aggregator bind(AggregateCall call) {
        AggregateCall inner = call.named(strip(call.name()));
        return switch (this) {
            case IF -> conditional(call, inner);
            case DISTINCT -> distinct(call, inner.bind());
            case ARRAY -> ofElements(inner.withTypes(elementTypes(call)));
            case FOR_EACH -> forEach(inner.withTypes(elementTypes(call)));
            case MAP -> byKey(call, inner);
            case RESAMPLE -> Resampling.bind(inner);
            case OR_NULL -> inner.bind().orDefaultOf(Type::nullable);
            case OR_DEFAULT -> inner.bind().orDefaultOf(type -> type);
            case SIMPLE_STATE -> simpleState(inner);
            case STATE -> state(inner);
            case MERGE -> merging(call, inner);
        };
    }

    /** The call that this combinator wraps, with the arguments that reach it. The call's name ends in this suffix. */
    AggregateCall innerCall(AggregateCall call) {
        AggregateCall inner = call.named(strip(call.name()));
        return switch (this) {
            case IF -> inner.withTypes(call.types().subList(0, call.types().size() - 1));
            case ARRAY, FOR_EACH -> inner.withTypes(elementTypes(call));
            case MAP -> inner.withTypes(List.of(((MapType) call.type(0).bare()).value()));
            case RESAMPLE -> Resampling.innerCall(inner);
            case MERGE -> merged(call, inner);
            case DISTINCT, OR_NULL, OR_DEFAULT, SIMPLE_STATE, STATE -> inner;
        };
    }

    private static Aggregator conditional(AggregateCall call, AggregateCall inner) {
        int last = call.types().size() - 1;
        if (last < 0 || !Operand.CONDITION.accepts(call.type(last).bare())) {
            throw call.takesOnly(
                    last < 0 ? NUMBER_OF_ARGUMENTS_DOESNT_MATCH : ILLEGAL_TYPE_OF_ARGUMENT,
                    "a condition of type UInt8 or Bool as its last argument");
        }
        AggregateCall unconditional = inner.withTypes(call.types().subList(0, last));
        Aggregator aggregator = unconditional.bind();
        Type result = unconditional.typeOf(aggregator.result());
        if (result.isNullable()
                && result.bare().isContainer()
                && AggregateRegistry.parse(inner.name()).combinators().isEmpty()) {
            // Under -If, ClickHouse gives a tuple of defaults for no rows, even if an argument is Nullable.
            aggregator = aggregator.andThen(tuple -> StateTerms.orDefault(Terms.retyped(tuple, result.bare())));
        }
        return aggregator.mapArguments(arguments -> arguments.subList(0, last)).where(arguments -> arguments.get(last));
    }

    /** The state is the different rows, sorted. */
    private static Aggregator distinct(AggregateCall call, Aggregator inner) {
        int count = call.types().size();
        if (count == 0) {
            throw call.takesOnly(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "at least one argument");
        }
        return Aggregator.of(
                (rows, arguments) -> ListTerms.sorted(rows.collectDistinct(StateTerms.pack(arguments))),
                (rows, state) -> ListTerms.sorted(ListTerms.distinct(ListTerms.concatenated(rows, state))),
                state -> AggregatedArray.of(
                        state, (rows, row) -> inner.result().apply(rows, StateTerms.unpack(row, count))));
    }

    /** Merges a state for each row, so that the elements of all rows need not be held at once. */
    private static Aggregator ofElements(AggregateCall call) {
        Aggregator inner = call.bind();
        if (sumsIntegers(call)) {
            Type sum = call.typeOf(inner.state());
            return inner.mapArguments(arrays -> List.of(SumAggregates.ofElements(sum, arrays.get(0))));
        }
        return Aggregator.of(
                (rows, arrays) -> inner.merge().apply(rows, AggregatedArray.fold(arrays, inner.state())),
                inner.merge(),
                inner.finish());
    }

    private static boolean sumsIntegers(AggregateCall call) {
        return call.name().equals("sum") && call.type(0) instanceof IntegerType;
    }

    private static List<Type> elementTypes(AggregateCall call) {
        if (call.types().isEmpty()) {
            throw call.takesOnly(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "arrays");
        }
        return call.types().stream()
                .map(type -> {
                    if (type.bare() instanceof ArrayType array) {
                        return array.element();
                    }
                    throw call.takesOnly(ILLEGAL_TYPE_OF_ARGUMENT, "arrays");
                })
                .toList();
    }

    private static Aggregator forEach(AggregateCall inner) {
        Aggregator keyed = keyed(inner).mapArguments(arrays -> List.of(ListTerms.indexed(ListTerms.zip(arrays))));
        if (sumsIntegers(inner)) {
            keyed = Aggregator.of(
                    (rows, arrays) -> ListTerms.indexed(PositionSumKernel.sums(rows, arrays.get(0))),
                    keyed.merge(),
                    keyed.finish());
        }
        return keyed.andThen(entries -> Terms.mapElements(entries, ListTerms::value));
    }

    private static Aggregator byKey(AggregateCall call, AggregateCall inner) {
        if (call.types().size() == 1 && call.type(0).bare() instanceof MapType map) {
            return keyed(inner.withTypes(List.of(map.value())))
                    .andThen(entries -> Terms.retyped(
                            entries,
                            new MapType(
                                    map.key(),
                                    ((TupleType) ListTerms.elementType(entries))
                                            .elements()
                                            .get(1))));
        }
        String overArrays = inner.name() + "MappedArrays";
        if (AggregateRegistry.has(overArrays)) {
            return call.named(overArrays).bind();
        }
        throw call.takesOnly(ILLEGAL_TYPE_OF_ARGUMENT, "one Map");
    }

    /** Takes an array of keys with packed arguments. The state has an entry for each key, with the inner state. */
    private static Aggregator keyed(AggregateCall call) {
        Aggregator inner = call.bind();
        int count = call.types().size();
        boolean adds = call.name().equals("sum") && !call.type(0).isNullable();
        return Aggregator.of(
                (rows, arguments) -> foldedByKey(
                        rows,
                        arguments.get(0),
                        adds,
                        (equal, value) -> inner.state().apply(equal, StateTerms.unpack(value, count))),
                (rows, state) -> foldedByKey(rows, state, adds, inner.merge()),
                state -> Terms.mapElements(
                        state,
                        entry -> ListTerms.entry(
                                ListTerms.key(entry), StateTerms.let(ListTerms.value(entry), inner.finish()))));
    }

    private static Term foldedByKey(
            AggregatedRows rows, Term entries, boolean adds, BiFunction<AggregatedRows, Term, Term> fold) {
        Term folded = ListTerms.byKey(ListTerms.concatenated(rows, entries), fold);
        return adds ? KeyedSumKernel.sums(rows, entries, folded) : folded;
    }

    private static Aggregator simpleState(AggregateCall inner) {
        Aggregator aggregator = inner.bind();
        Type type = AggregateTypes.simple(inner.withTypes(List.of(inner.typeOf(aggregator.result()))));
        return aggregator.andThen(value -> Terms.retyped(value, type));
    }

    private static Aggregator state(AggregateCall inner) {
        Aggregator aggregator = inner.bind();
        Type type = BitmapAggregates.combinedType(inner)
                .orElseGet(() -> AggregateTypes.state(
                        inner.name().endsWith(MERGE.suffix)
                                ? merged(inner, inner.named(MERGE.strip(inner.name())))
                                : inner));
        return Aggregator.of(aggregator.state(), aggregator.merge(), state -> Terms.retyped(state, type));
    }

    private static Aggregator merging(AggregateCall call, AggregateCall inner) {
        AggregateCall merged = merged(call, inner);
        Aggregator aggregator = merged.bind();
        AggregateFunctionType expected = AggregateTypes.state(merged);
        if (!expected.isInterchangeableWith(call.type(0))) {
            throw call.takesOnly(ILLEGAL_TYPE_OF_ARGUMENT, "(" + expected + ")");
        }
        return Aggregator.of(
                (rows, states) -> aggregator.merge().apply(rows, Terms.retyped(states.get(0), expected.layout())),
                aggregator.merge(),
                aggregator.finish());
    }

    /** The call whose states a -Merge takes. */
    private static AggregateCall merged(AggregateCall call, AggregateCall inner) {
        if (call.types().size() == 1 && call.type(0) instanceof AggregateFunctionType state) {
            return inner.withTypes(state.arguments()).inLayout(state.isLegacy());
        }
        throw call.takesOnly(
                call.types().size() == 1 ? ILLEGAL_TYPE_OF_ARGUMENT : NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                "one state, of type AggregateFunction(" + inner.name() + ", ...)");
    }
}

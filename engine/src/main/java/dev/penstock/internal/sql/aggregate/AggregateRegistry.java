package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.spi.ErrorCode.UNKNOWN_AGGREGATE_FUNCTION;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Looks up aggregate functions by name, with their combinators, and applies the rules for NULL arguments. */
public final class AggregateRegistry {
    public static final List<AggregateDefinition> ROWS = Stream.of(
                    SumAggregates.ROWS,
                    SingleValueAggregates.ROWS,
                    UniqAggregates.ROWS,
                    ArrayAggregates.ROWS,
                    TopAggregates.ROWS,
                    QuantileAggregates.ROWS,
                    StatisticAggregates.ROWS,
                    MapAggregates.ROWS,
                    FunnelAggregates.ROWS,
                    BitmapAggregates.ROWS,
                    DistributionAggregates.ROWS,
                    SeriesAggregates.ROWS,
                    SampleAggregates.ROWS,
                    IntervalAggregates.ROWS)
            .flatMap(List::stream)
            .toList();

    private static final int MOST_COMBINATORS = 6;
    private static final Map<String, AggregateDefinition> EXACT = new HashMap<>();
    private static final Map<String, AggregateDefinition> ANY_CASE = new HashMap<>();

    static {
        for (AggregateDefinition row : ROWS) {
            for (String name : row.names()) {
                EXACT.put(name, row);
                if (row.has(Trait.ANY_CASE)) {
                    ANY_CASE.put(name.toLowerCase(Locale.ROOT), row);
                }
            }
        }
    }

    /** A name taken apart. The combinators are innermost first. */
    record Name(AggregateDefinition row, List<Combinator> combinators) {
        String canonical() {
            return row.names().get(0)
                    + combinators.stream().map(Combinator::suffix).collect(joining());
        }
    }

    private AggregateRegistry() {}

    public static boolean has(String name) {
        return find(name).isPresent();
    }

    /**
     * The function that {@code aggregate_functions_null_for_empty} calls in place of one. Those that count or collect stay. As in
     * ClickHouse, OrNull goes inside the combinators of states, so that the states have it too.
     */
    public static String nullForEmpty(String function) {
        Name name = parse(function);
        return name.row().has(Trait.NEVER_NULL) || name.combinators().contains(Combinator.OR_NULL)
                ? function
                : function.replaceFirst("(MergeState|Merge|SimpleState|State|If)?$", "OrNull$0");
    }

    static Name parse(String name) {
        return find(name)
                .orElseThrow(() -> new PenstockException(
                        UNKNOWN_AGGREGATE_FUNCTION,
                        "Aggregate function " + SqlQuoting.name(name) + " does not exist or is not supported"
                                + Suggestions.hint(name, EXACT.keySet())));
    }

    private static Optional<Name> find(String name) {
        List<Combinator> combinators = new ArrayList<>();
        String rest = name;
        while (combinators.size() <= MOST_COMBINATORS) {
            AggregateDefinition row = EXACT.getOrDefault(rest, ANY_CASE.get(rest.toLowerCase(Locale.ROOT)));
            if (row != null) {
                return Optional.of(new Name(row, combinators));
            }
            Optional<Combinator> last = Combinator.ending(rest);
            if (last.isEmpty()) {
                break;
            }
            combinators.add(0, last.get());
            rest = last.get().strip(rest);
        }
        return Optional.empty();
    }

    static Aggregator bind(AggregateCall given) {
        Name name = parse(given.name());
        AggregateCall call = AggregateTypes.canonical(given);
        Aggregator aggregator = name.combinators().isEmpty()
                ? plain(name.row(), call)
                : name.combinators().get(name.combinators().size() - 1).bind(call);
        return aggregator.mapArguments(arguments -> IntStream.range(0, arguments.size())
                .mapToObj(i -> Terms.retyped(arguments.get(i), call.type(i).withoutLowCardinality()))
                .toList());
    }

    private static Aggregator plain(AggregateDefinition row, AggregateCall given) {
        AggregateCall call =
                given.withTypes(given.types().stream().map(Type::bare).toList());
        row.checkCounts(call);
        if (row.has(Trait.RESPECTS_NULLS)) {
            return row.binder().apply(given);
        }
        boolean isNeverNull = row.has(Trait.NEVER_NULL) || (call.isLegacy() && row.has(Trait.LEGACY_NEVER_NULL));
        boolean countsNull = isNeverNull && row.operands().get(0).accepts(SimpleType.NOTHING);
        if (given.types().contains(NullableType.NULL) && !countsNull) {
            return SumAggregates.COUNT.andThen(count -> Terms.sql(NullableType.NULL, "NULL", count));
        }
        row.checkTypes(call);
        Aggregator aggregator = row.binder()
                .apply(call)
                .mapArguments(arguments -> arguments.stream()
                        .map(argument -> Terms.retyped(argument, argument.type().bare()))
                        .toList());
        if (given.types().stream().noneMatch(Type::isNullable)) {
            return row.has(Trait.CHOOSES)
                    ? aggregator.andThen(value -> Terms.retyped(value, given.type(0)))
                    : aggregator;
        }
        Aggregator skipping = aggregator.where(arguments ->
                Terms.condition(UINT8, Terms.holes(arguments.size(), "{%d} IS NOT NULL", " AND "), arguments));
        Type result = call.typeOf(aggregator.result());
        if (isNeverNull || result.isArrayOrMap()) {
            return skipping;
        }
        // A chosen tuple's state shows by itself that it has no row, and stored states have that layout.
        return row.has(Trait.CHOOSES) && result.isContainer()
                ? skipping.nullWhereStateIsEmpty()
                : skipping.orDefaultOf(Type::nullable);
    }
}

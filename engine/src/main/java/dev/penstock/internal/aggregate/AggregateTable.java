package dev.penstock.internal.aggregate;

import static dev.penstock.internal.error.ErrorCode.UNKNOWN_AGGREGATE_FUNCTION;
import static dev.penstock.internal.type.IntegerType.UINT8;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.aggregate.AggregateRow.Trait;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.error.Suggestions;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.NullableType;
import dev.penstock.internal.type.Quoting;
import dev.penstock.internal.type.SimpleType;
import dev.penstock.internal.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Looks up aggregate functions by name, with their combinators, and applies the rules for NULL arguments. */
public final class AggregateTable {
    public static final List<AggregateRow> ROWS = Stream.of(
                    SumAggregates.ROWS,
                    ChoiceAggregates.ROWS,
                    UniqAggregates.ROWS,
                    ArrayAggregates.ROWS,
                    QuantileAggregates.ROWS,
                    StatisticAggregates.ROWS,
                    MapAggregates.ROWS,
                    FunnelAggregates.ROWS)
            .flatMap(List::stream)
            .toList();

    private static final int MOST_COMBINATORS = 6;
    private static final Map<String, AggregateRow> EXACT = new HashMap<>();
    private static final Map<String, AggregateRow> ANY_CASE = new HashMap<>();

    static {
        for (AggregateRow row : ROWS) {
            for (String name : row.names()) {
                EXACT.put(name, row);
                if (row.has(Trait.ANY_CASE)) {
                    ANY_CASE.put(name.toLowerCase(Locale.ROOT), row);
                }
            }
        }
    }

    /** A name taken apart. The combinators are innermost first. */
    record Name(AggregateRow row, List<Combinator> combinators) {
        String canonical() {
            return row.names().get(0)
                    + combinators.stream().map(Combinator::suffix).collect(joining());
        }
    }

    private AggregateTable() {}

    public static boolean has(String name) {
        return find(name).isPresent();
    }

    static Name parse(String name) {
        return find(name)
                .orElseThrow(() -> new PenstockException(
                        UNKNOWN_AGGREGATE_FUNCTION,
                        "Aggregate function " + Quoting.name(name) + " does not exist or is not supported"
                                + Suggestions.hint(name, EXACT.keySet())));
    }

    private static Optional<Name> find(String name) {
        List<Combinator> combinators = new ArrayList<>();
        String rest = name;
        while (combinators.size() <= MOST_COMBINATORS) {
            AggregateRow row = EXACT.getOrDefault(rest, ANY_CASE.get(rest.toLowerCase(Locale.ROOT)));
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
        return aggregator.reading(arguments -> IntStream.range(0, arguments.size())
                .mapToObj(i -> Terms.retyped(arguments.get(i), call.type(i).withoutLowCardinality()))
                .toList());
    }

    private static Aggregator plain(AggregateRow row, AggregateCall given) {
        AggregateCall call =
                given.withTypes(given.types().stream().map(Type::bare).toList());
        row.checkCounts(call);
        boolean countsNull = row.has(Trait.NEVER_NULL) && row.operands().get(0).accepts(SimpleType.NOTHING);
        if (given.types().contains(NullableType.NULL) && !countsNull) {
            return SumAggregates.COUNT.andThen(count -> Terms.sql(NullableType.NULL, "NULL", count));
        }
        row.checkTypes(call);
        Aggregator aggregator = row.binder()
                .apply(call)
                .reading(arguments -> arguments.stream()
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
        if (row.has(Trait.NEVER_NULL) || result.isArrayOrMap()) {
            return skipping;
        }
        // A chosen tuple's state shows by itself that it has no row, and stored states have that layout.
        return row.has(Trait.CHOOSES) && result.isContainer()
                ? skipping.nullWhereStateIsEmpty()
                : skipping.orDefaultOf(Type::nullable);
    }
}

package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.INTEGER;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.ANY_CASE;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.NEVER_NULL;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.REPEATED;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.aggregate;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Counts of different values, which are exact unless they pass through a state. An exact state is the sorted values.
 * An approximate one is the smallest of their hashes, sorted: how densely those lie tells how many there are in all.
 */
final class UniqAggregates {
    /** Counts below this are exact, and above it have a standard error of 1 / 256. */
    private static final int KEPT_HASHES = 65_536;

    private static final Aggregator.Fold EXACT_COUNT =
            (rows, arguments) -> rows.countDistinct(StateTerms.pack(arguments));

    static final List<AggregateDefinition> ROWS = List.of(
            exact("uniqExact").with(REPEATED).by(call -> exactCount()),
            exact("countDistinct").with(REPEATED, ANY_CASE).by(call -> exactCount()),
            exact("groupBitmap").takes(INTEGER).by(call -> exactCount()),
            approximate("uniq", 0),
            approximate("uniqHLL12", 0),
            approximate("uniqTheta", 0),
            approximate("uniqCombined", 1),
            approximate("uniqCombined64", 1));

    private UniqAggregates() {}

    private static AggregateDefinition.Builder exact(String name) {
        return aggregate(name).with(NEVER_NULL);
    }

    private static Aggregator exactCount() {
        return ArrayAggregates.set(values -> values)
                .mapArguments(arguments -> List.of(StateTerms.pack(arguments)))
                .andThen(ListTerms::size)
                .withResult(EXACT_COUNT);
    }

    private static AggregateDefinition approximate(String name, int parameters) {
        return aggregate(name)
                .with(REPEATED, NEVER_NULL)
                .parameters(parameters)
                .by(call -> Aggregator.of(
                                (rows, arguments) -> smallest(Terms.mapElements(
                                        rows.collectDistinct(StateTerms.pack(arguments)), UniqAggregates::hash)),
                                (rows, state) -> smallest(ListTerms.distinct(ListTerms.concatenated(rows, state))),
                                UniqAggregates::estimate)
                        .withResult(EXACT_COUNT));
    }

    private static Term smallest(Term hashes) {
        return ListTerms.head(ListTerms.sorted(hashes), KEPT_HASHES);
    }

    private static Term estimate(Term hashes) {
        return Terms.sql(
                UINT64,
                "CASE WHEN len({0}) < {1} THEN len({0}) ELSE greatest({1}, ({1} - 1) * pow(2, 64) / ({0})[-1]) END",
                hashes,
                Constant.of(KEPT_HASHES));
    }

    /** The first 64 bits of the MD5 of a text for the value. DuckDB's own hashes differ between its versions. */
    private static Term hash(Term value) {
        Type type = value.type();
        Term text = type.isText() || type.kind() == TypeKind.INTEGER || type.kind() == TypeKind.UUID
                ? value
                : Terms.java(SimpleType.STRING, arguments -> Bytes.of(spell(arguments[0])), value);
        return Terms.sql(UINT64, "'0x' || substr(md5(CAST({0} AS VARCHAR)), 1, 16)", text);
    }

    /** Different for different values of one type. */
    private static String spell(@Nullable Object value) {
        if (value instanceof List<?> values) {
            return values.stream().map(UniqAggregates::spell).collect(joining(",", "[", "]"));
        }
        if (value instanceof Bytes bytes) {
            return "x" + HexFormat.of().formatHex(bytes.array());
        }
        return String.valueOf(value instanceof Double number ? (Object) Double.doubleToLongBits(number) : value);
    }
}

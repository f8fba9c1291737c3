package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.ANY_CASE;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.LEGACY_NEVER_NULL;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.NEVER_NULL;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.REPEATED;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.SKETCH;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.aggregate;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.aggregate.sketch.SketchKernel;
import dev.penstock.internal.sql.aggregate.sketch.distinct.DistinctKernels;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.aggregate.term.ListTerms;
import dev.penstock.internal.sql.aggregate.term.StateTerms;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Counts of different values. An exact state is the sorted values, and an approximate one is ClickHouse's sketch. The
 * state of {@code uniqTheta}, and every approximate one in the layout of Penstock 0.1, is the smallest hashes of the
 * values, sorted: how densely those lie tells how many there are in all.
 */
final class UniqAggregates {
    /** Counts below this are exact, and above it have a standard error of 1 / 256. */
    private static final int KEPT_HASHES = 65_536;

    private static final long LEAST_PRECISION = 12;
    private static final long DEFAULT_PRECISION = 17;
    private static final long GREATEST_PRECISION = 20;
    private static final long DEFAULT_LIMIT = 5;
    private static final long GREATEST_LIMIT = 100;

    static final Aggregator.Fold EXACT_COUNT = (rows, arguments) -> rows.countDistinct(StateTerms.pack(arguments));

    static final List<AggregateDefinition> ROWS = List.of(
            exact("uniqExact").with(REPEATED).by(call -> exactCount()),
            exact("countDistinct").with(REPEATED, ANY_CASE).by(call -> exactCount()),
            exact("uniqUpTo").with(REPEATED).parameters(1).by(UniqAggregates::countUpTo),
            aggregate("uniqTheta").with(REPEATED, NEVER_NULL).by(call -> smallestHashes()),
            sketched("uniq", NEVER_NULL, 0, call -> DistinctKernels.uniq(SketchTerms.packed(call))),
            sketched("uniqHLL12", NEVER_NULL, 0, call -> DistinctKernels.uniqHll12(SketchTerms.packed(call))),
            sketched("uniqCombined", LEGACY_NEVER_NULL, 1, call -> combined(call, Integer.SIZE)),
            sketched("uniqCombined64", LEGACY_NEVER_NULL, 1, call -> combined(call, Long.SIZE)));

    private UniqAggregates() {}

    private static AggregateDefinition.Builder exact(String name) {
        return aggregate(name).with(NEVER_NULL);
    }

    static Aggregator exactCount() {
        return ArrayAggregates.set(values -> values)
                .mapArguments(arguments -> List.of(StateTerms.pack(arguments)))
                .andThen(ListTerms::size)
                .withResult(EXACT_COUNT);
    }

    private static AggregateDefinition sketched(
            String name,
            AggregateDefinition.Trait nulls,
            int parameters,
            Function<AggregateCall, SketchKernel<?>> kernel) {
        return aggregate(name)
                .with(REPEATED, nulls, SKETCH)
                .parameters(parameters)
                .by(call -> call.isLegacy()
                        ? smallestHashes()
                        : exactInWindows(SketchTerms.aggregator(UINT64, kernel.apply(call))));
    }

    /** A sketch would be built anew for each row's frame, which takes quadratic time. DuckDB's exact count does not. */
    private static Aggregator exactInWindows(Aggregator sketch) {
        return sketch.withResult(
                (rows, arguments) -> (rows.isFrame() ? EXACT_COUNT : sketch.result()).apply(rows, arguments));
    }

    /** The state keeps one value more than the limit. */
    private static Aggregator countUpTo(AggregateCall call) {
        Object given =
                call.parameters().isEmpty() ? DEFAULT_LIMIT : call.parameters().get(0);
        if (!(given instanceof Long limit) || limit < 0 || limit > GREATEST_LIMIT) {
            throw new PenstockException(
                    ARGUMENT_OUT_OF_BOUND,
                    "The limit of function uniqUpTo must be an integer from 0 to " + GREATEST_LIMIT);
        }
        return ArrayAggregates.set(values -> ListTerms.head(values, limit + 1))
                .mapArguments(arguments -> List.of(StateTerms.pack(arguments)))
                .andThen(ListTerms::size)
                .withResult((rows, arguments) -> Terms.sql(
                        UINT64, "least({0}, {1})", EXACT_COUNT.apply(rows, arguments), Constant.of(limit + 1)));
    }

    private static SketchKernel<?> combined(AggregateCall call, int hashBits) {
        return DistinctKernels.uniqCombined(SketchTerms.packed(call), precision(call), hashBits);
    }

    static int precision(AggregateCall call) {
        Object given = call.parameters().isEmpty()
                ? DEFAULT_PRECISION
                : call.parameters().get(0);
        if (!(given instanceof Long precision) || precision < LEAST_PRECISION || precision > GREATEST_PRECISION) {
            throw new PenstockException(
                    ARGUMENT_OUT_OF_BOUND,
                    "The precision of function %s must be an integer from %d to %d"
                            .formatted(call.name(), LEAST_PRECISION, GREATEST_PRECISION));
        }
        return precision.intValue();
    }

    private static Aggregator smallestHashes() {
        return Aggregator.of(
                        (rows, arguments) -> smallest(Terms.mapElements(
                                rows.collectDistinct(StateTerms.pack(arguments)), UniqAggregates::hash)),
                        (rows, state) -> smallest(ListTerms.distinct(ListTerms.concatenated(rows, state))),
                        UniqAggregates::estimate)
                .withResult(EXACT_COUNT);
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

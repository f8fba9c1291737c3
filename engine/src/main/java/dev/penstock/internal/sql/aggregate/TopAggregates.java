package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.ANY;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.INTEGER;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.SKETCH;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.aggregate;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.sql.aggregate.sketch.SketchKernel;
import dev.penstock.internal.sql.aggregate.sketch.frequent.SpaceSaving;
import dev.penstock.internal.sql.aggregate.sketch.frequent.TopKernels;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.aggregate.term.ListTerms;
import dev.penstock.internal.sql.aggregate.term.StateTerms;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;

/**
 * The most frequent values. Strings and numbers are counted by ClickHouse's sketch. For other types, and in the layout of
 * Penstock 0.1, the state is entries of a value and its weight.
 */
final class TopAggregates {
    private static final long DEFAULT_COUNT = 10;
    private static final long DEFAULT_LOAD_FACTOR = 3;
    private static final long MOST_COUNTERS = 0xFFFFFF;
    /** A state of entries keeps this many more than it gives, and is exact until it has to drop one. */
    private static final long RESERVE = 1000;

    static final List<AggregateDefinition> ROWS = List.of(
            aggregate("approx_top_k", "approx_top_count").parameters(2).by(TopAggregates::top),
            aggregate("approx_top_sum").takes(ANY, INTEGER).parameters(2).by(TopAggregates::top),
            aggregate("anyHeavy")
                    .by(call -> top(new AggregateCall(call.name(), List.of(1L), call.types()))
                            .andThen(top -> StateTerms.orDefault(ListTerms.get(top, Constant.of(0))))),
            aggregate("topK").with(SKETCH).parameters(3).by(TopAggregates::top),
            aggregate("topKWeighted")
                    .takes(ANY, INTEGER)
                    .with(SKETCH)
                    .parameters(3)
                    .by(TopAggregates::top));

    private TopAggregates() {}

    private static Aggregator top(AggregateCall call) {
        boolean givesCounts = givesCounts(call);
        TupleType counted = new TupleType(List.of(call.type(0), UINT64, UINT64), List.of("item", "count", "error"));
        if (!call.isLegacy() && TopKernels.supports(call.type(0))) {
            return SketchTerms.aggregator(new ArrayType(givesCounts ? counted : call.type(0)), kernel(call));
        }
        long size = Math.min(call.limit().orElse(DEFAULT_COUNT), Integer.MAX_VALUE);
        return ArrayAggregates.weights(entries -> ListTerms.head(
                        ListTerms.sortedBy(entries, entry -> Terms.sql(UINT64, "~({0})", ListTerms.value(entry))),
                        size + RESERVE))
                .andThen(entries -> Terms.mapElements(
                        ListTerms.head(entries, size),
                        entry -> givesCounts
                                ? Terms.tuple(
                                        counted,
                                        List.of(
                                                ListTerms.key(entry),
                                                ListTerms.value(entry),
                                                Constant.defaultOf(UINT64)))
                                : ListTerms.key(entry)));
    }

    /** For {@code approx_top_k} and {@code approx_top_sum}, the second parameter is the number of counters itself. */
    private static boolean takesCapacity(AggregateCall call) {
        return call.name().startsWith("approx_top");
    }

    private static boolean givesCounts(AggregateCall call) {
        if (call.parameters().size() > 2 && !call.parameters().get(2).equals("counts")) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "The third parameter of function " + call.name() + " must be 'counts'");
        }
        return call.parameters().size() > 2 || takesCapacity(call);
    }

    static SketchKernel<SpaceSaving> kernel(AggregateCall call) {
        long count = call.limit().orElse(DEFAULT_COUNT);
        if (takesCapacity(call) && call.parameters().size() > 1) {
            if (!(call.parameters().get(1) instanceof Long capacity)
                    || capacity < 1
                    || Math.max(count, capacity) > MOST_COUNTERS) {
                throw new PenstockException(
                        ARGUMENT_OUT_OF_BOUND,
                        "The parameters of function %s must be integers from 1 to %d"
                                .formatted(call.name(), MOST_COUNTERS));
            }
            return TopKernels.top(call.type(0).bare(), (int) count, (int) Math.max(count, capacity));
        }
        Object given = call.parameters().size() > 1 ? call.parameters().get(1) : DEFAULT_LOAD_FACTOR;
        if (!(given instanceof Long loadFactor) || loadFactor < 1 || loadFactor > MOST_COUNTERS / count) {
            throw new PenstockException(
                    ARGUMENT_OUT_OF_BOUND,
                    "The load factor of function %s must be a positive integer, and its product with the count at most %d"
                            .formatted(call.name(), MOST_COUNTERS));
        }
        return TopKernels.top(call.type(0).bare(), (int) count, (int) (count * loadFactor));
    }
}

package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.ANY;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.INTEGER;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.SKETCH;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.aggregate;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.sql.aggregate.sketch.SketchKernel;
import dev.penstock.internal.sql.aggregate.sketch.TopKernels;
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
            aggregate("topK").with(SKETCH).parameters(2).by(TopAggregates::top),
            aggregate("topKWeighted")
                    .takes(ANY, INTEGER)
                    .with(SKETCH)
                    .parameters(2)
                    .by(TopAggregates::top));

    private TopAggregates() {}

    private static Aggregator top(AggregateCall call) {
        if (!call.isLegacy() && TopKernels.supports(call.type(0))) {
            return SketchTerms.aggregator(new ArrayType(call.type(0)), kernel(call));
        }
        long size = Math.min(call.limit().orElse(DEFAULT_COUNT), Integer.MAX_VALUE);
        return ArrayAggregates.weights(entries -> ListTerms.head(
                        ListTerms.sortedBy(entries, entry -> Terms.sql(UINT64, "~({0})", ListTerms.value(entry))),
                        size + RESERVE))
                .andThen(entries -> Terms.mapElements(ListTerms.head(entries, size), ListTerms::key));
    }

    static SketchKernel<?> kernel(AggregateCall call) {
        long count = call.limit().orElse(DEFAULT_COUNT);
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

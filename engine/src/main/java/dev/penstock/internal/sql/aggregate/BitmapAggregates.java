package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.BITMAP;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.INTEGER;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.NEVER_NULL;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.SKETCH;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.aggregate;

import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.aggregate.sketch.distinct.Bitmap;
import dev.penstock.internal.sql.aggregate.sketch.distinct.BitmapKernels;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Sets of integers as Roaring bitmaps. In the layout of Penstock 0.1, the state of {@code groupBitmap} is the sorted values. */
public final class BitmapAggregates {
    private static final String OF_INTEGERS = "groupBitmap";

    private static final Map<String, Bitmap.Operation> OF_BITMAPS = new TreeMap<>(Map.of(
            "groupBitmapOr",
            Bitmap.Operation.OR,
            "groupBitmapAnd",
            Bitmap.Operation.AND,
            "groupBitmapXor",
            Bitmap.Operation.XOR));

    static final List<AggregateDefinition> ROWS = Stream.concat(
                    Stream.of(aggregate(OF_INTEGERS)
                            .takes(INTEGER)
                            .with(NEVER_NULL, SKETCH)
                            .by(BitmapAggregates::ofIntegers)),
                    OF_BITMAPS.entrySet().stream()
                            .map(each -> aggregate(each.getKey()).takes(BITMAP).by(call -> ofBitmaps(each.getValue()))))
            .toList();

    private BitmapAggregates() {}

    public static AggregateFunctionType type(Type element) {
        return AggregateTypes.state(new AggregateCall(OF_INTEGERS, List.of(), List.of(element)));
    }

    /** The type of a bitmap's numbers. */
    public static Type elementType(Type bitmap) {
        return ((AggregateFunctionType) bitmap).arguments().get(0).bare();
    }

    /** The String that holds a bitmap, whichever layout it was stored in. */
    public static Term written(Term bitmap) {
        return Terms.retypedKeepingConstant(LegacyStates.cast(bitmap, type(elementType(bitmap.type()))), STRING);
    }

    /** The state of a function that combines bitmaps is a bitmap itself. Empty for any other call. */
    static Optional<Type> combinedType(AggregateCall call) {
        return OF_BITMAPS.containsKey(call.name()) ? Optional.of(type(elementType(call.type(0)))) : Optional.empty();
    }

    private static Aggregator ofIntegers(AggregateCall call) {
        return call.isLegacy()
                ? UniqAggregates.exactCount()
                : SketchTerms.aggregator(UINT64, BitmapKernels.ofIntegers(IntegerType.of(call.type(0))))
                        .withResult(UniqAggregates.EXACT_COUNT);
    }

    private static Aggregator ofBitmaps(Bitmap.Operation operation) {
        return SketchTerms.aggregator(UINT64, BitmapKernels.ofBitmaps(operation))
                .mapArguments(bitmaps -> List.of(written(bitmaps.get(0))));
    }
}

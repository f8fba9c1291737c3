package dev.penstock.internal.sql.aggregate;

import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.aggregate.sketch.distinct.BitmapKernels;
import dev.penstock.internal.sql.aggregate.sketch.distribution.LegacyConversions;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Converts a state between the layout of Penstock 0.1 and today's. Old states of quantiles, {@code topK} and {@code groupBitmap} hold
 * values, and become sketches. Old states of the {@code uniq} family hold other hashes than today's, so a value that is in
 * both would count twice, and they are refused. So is every conversion to the old layout.
 */
public final class LegacyStates {
    private LegacyStates() {}

    /** The two types are {@linkplain AggregateFunctionType#isInterchangeableWith interchangeable}. */
    public static Term cast(Term state, AggregateFunctionType target) {
        AggregateFunctionType source = (AggregateFunctionType) state.type();
        if (source.layout().equals(target.layout())) {
            return Terms.retypedKeepingConstant(state, target);
        }
        ColumnKernel conversion = Optional.of(AggregateCall.of(target))
                .filter(unused -> source.isLegacy())
                .flatMap(call -> conversion(withoutCombinators(call)))
                .orElseThrow(() -> new MixedLayoutsException(source, target));
        return Terms.retyped(converted(Terms.retyped(state, source.layout()), target.layout(), conversion), target);
    }

    private static AggregateCall withoutCombinators(AggregateCall call) {
        List<Combinator> combinators = AggregateRegistry.parse(call.name()).combinators();
        return combinators.isEmpty()
                ? call
                : withoutCombinators(combinators.get(combinators.size() - 1).innerCall(call));
    }

    private static Optional<ColumnKernel> conversion(AggregateCall call) {
        Type type = call.type(0).bare();
        return Optional.ofNullable(
                switch (call.name().replaceFirst("^quantiles", "quantile")) {
                    case "quantile" -> LegacyConversions.toReservoir(type);
                    case "quantileTDigest" -> LegacyConversions.toDigest(type);
                    case "quantileTiming", "quantileTimingWeighted" -> LegacyConversions.toTimings(type);
                    case "topK", "topKWeighted" -> LegacyConversions.converting(TopAggregates.kernel(call));
                    case "groupBitmap" -> LegacyConversions.converting(BitmapKernels.ofIntegers(IntegerType.of(type)));
                    default -> null;
                });
    }

    /** Combinators wrap the function's own state in arrays and tuples, which are the same in both layouts. */
    private static Term converted(Term value, Type layout, ColumnKernel conversion) {
        if (value.type().equals(layout)) {
            return value;
        }
        if (layout instanceof ArrayType array) {
            return Terms.mapElements(value, element -> converted(element, array.element(), conversion));
        }
        if (layout instanceof TupleType tuple) {
            return Terms.tuple(
                    tuple,
                    IntStream.range(0, tuple.elements().size())
                            .mapToObj(i -> converted(
                                    Terms.element(value, i), tuple.elements().get(i), conversion))
                            .toList());
        }
        return Terms.kernel(SimpleType.STRING, conversion, value);
    }
}

package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.SimpleType.STRING;

import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.aggregate.sketch.SketchKernel;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateMerger;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.aggregate.term.StateTerms;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.KernelAggregate;
import dev.penstock.internal.sql.plan.Terms;

/** Makes aggregate functions of sketches. The layout of each one's state is a String. */
final class SketchTerms {
    private SketchTerms() {}

    /** The type of the one value that the arguments of a row are {@linkplain StateTerms#pack packed} in. */
    static Type packed(AggregateCall call) {
        return call.types().size() == 1 ? call.type(0).storageType() : new TupleType(call.types());
    }

    static Aggregator aggregator(Type result, SketchKernel<?> kernel) {
        return Aggregator.of(
                (rows, arguments) -> rows.aggregate(STRING, kernel.givingStates(), StateTerms.pack(arguments)),
                (rows, state) ->
                        rows.aggregate(STRING, new SketchStateMerger(kernel.empty(), kernel.isOrderSensitive()), state),
                state -> finish(result, kernel, state));
    }

    /** A state that is finished as soon as it is made need not be written. */
    private static Term finish(Type result, SketchKernel<?> kernel, Term state) {
        if (state instanceof KernelAggregate made) {
            return new KernelAggregate(
                    result,
                    made.kernel() instanceof SketchStateMerger ? kernel.takingStates() : kernel,
                    made.value(),
                    made.condition(),
                    made.isOrderSensitive());
        }
        return Terms.kernel(result, kernel.finishingStates(), state);
    }
}

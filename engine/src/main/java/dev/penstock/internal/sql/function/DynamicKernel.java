package dev.penstock.internal.sql.function;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.type.DynamicType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.KernelRunner;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.spi.TimeZones;
import java.time.ZoneId;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The kernel of a function of one Dynamic or Variant. It also knows the function's term for a plain value, so that a value which
 * a part stores under its own type need not become a Dynamic first.
 *
 * @param forPlain takes a value of a bare type that is no container, and gives a term of the call's type. It throws {@link
 *     PenstockException} if it has no such term
 * @param zone the session's zone in which the call was planned
 */
public record DynamicKernel(ColumnKernel general, UnaryOperator<Term> forPlain, ZoneId zone) implements ColumnKernel {
    /** A call on a constant is computed at once. */
    public static Term call(Type type, Term value, ColumnKernel general, UnaryOperator<Term> forPlain) {
        return new DynamicKernel(general, forPlain, TimeZones.current()).of(type, value);
    }

    /** A call of this kernel on another Dynamic. */
    public Term of(Type type, Term value) {
        KernelCall call = new KernelCall(type, List.of(value), this);
        return value instanceof Constant
                ? new Constant(type, KernelRunner.evaluate(call))
                : new Call("", type, List.of(), call);
    }

    /** What the kernel gives for a Dynamic that holds a plain value. */
    public Term ofPlain(Type type, Term value) {
        try {
            return TimeZones.within(zone, () -> forPlain.apply(value));
        } catch (PenstockException e) {
            // It is an error only if a row gets there.
            return of(type, wrapped(DynamicType.DYNAMIC, value));
        }
    }

    /** A value of a bare type, as the given Dynamic or Variant. */
    public static Term wrapped(Type type, Term value) {
        return KernelTerms.fusing(type, input -> DynamicValues.allOf(value.type(), input.column(0)), value);
    }

    @Override
    public Column compute(KernelInput input) {
        return TimeZones.within(zone, () -> general.compute(input));
    }
}

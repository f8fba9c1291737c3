package dev.penstock.internal.sql.function;

import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelRunner;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;

/** Builds calls of kernels. A call on constants is computed at once, and is itself a constant. */
public final class KernelTerms {
    private KernelTerms() {}

    public static Term of(Type type, ColumnKernel kernel, Term... operands) {
        KernelCall call = KernelCall.of(type, kernel, List.of(operands));
        return call.operands().stream().allMatch(Constant.class::isInstance)
                ? new Constant(type, KernelRunner.evaluate(call))
                : call;
    }

    /** As {@link #of}, but inside a call, which is where a kernel is fused with the kernel of its operand. */
    public static Term fusing(Type type, ColumnKernel kernel, Term operand) {
        Term result = of(type, kernel, operand);
        return result instanceof Constant ? result : new Term.Call("", type, List.of(), result);
    }

    public static Term map(Type type, Term operand, LongUnaryOperator function) {
        return of(type, Kernels.longToLong(function), operand);
    }

    public static Term combine(Type type, Term left, Term right, LongBinaryOperator function) {
        return of(type, Kernels.longsToLong(function), left, right);
    }
}

package dev.penstock.internal.exec.compute;

import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelCalls;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Argument;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes one kernel of nested calls such as {@code hex(MD5(x))}, so that the inner results need not be copied to DuckDB
 * and back.
 */
public final class KernelFusion {
    /** The arguments of the fused calls that DuckDB still computes. */
    private final List<Term> arguments = new ArrayList<>();

    private final List<Term> operands = new ArrayList<>();
    private int kernelCount;

    private KernelFusion() {}

    /** Returns the call itself unless its body is a kernel that takes the result of another. */
    public static Call apply(Call call) {
        if (!(call.body() instanceof KernelCall body)
                || call.traits().isVolatile()
                || call.traits().hasSubquery()) {
            return call;
        }
        KernelFusion fusion = new KernelFusion();
        fusion.arguments.addAll(call.arguments());
        ColumnKernel fused = fusion.fuse(body);
        return fusion.kernelCount == 1
                ? call
                : new Call(
                        call.name(),
                        call.type(),
                        fusion.arguments,
                        KernelCall.of(body.type(), fused, fusion.operands),
                        call.traits());
    }

    private ColumnKernel fuse(KernelCall call) {
        kernelCount++;
        List<ColumnKernel> inputs = call.operands().stream()
                .filter(operand -> !(operand instanceof Constant))
                .map(this::valueOf)
                .toList();
        return input -> KernelCalls.compute(
                call, inputs.stream().map(each -> each.compute(input)).toList(), input.rowCount());
    }

    private ColumnKernel valueOf(Term operand) {
        // An argument of a call further out has been computed already.
        int position = operand instanceof Argument ? arguments.indexOf(operand) : -1;
        Term source = position < 0 ? operand : ((Argument) operand).source();
        Term body = source instanceof Call call ? call.body() : source;
        if (body instanceof KernelCall inner
                && Types.valueType(inner.type()).equals(Types.valueType(operand.type()))
                && !operand.traits().isConstant()) {
            if (position >= 0) {
                arguments.remove(position);
            }
            if (source instanceof Call call) {
                arguments.addAll(call.arguments());
            }
            return fuse(inner);
        }
        int index = operands.size();
        operands.add(operand);
        return input -> input.column(index);
    }
}

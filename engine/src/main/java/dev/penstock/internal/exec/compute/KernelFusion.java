package dev.penstock.internal.exec.compute;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelRunner;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Argument;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes one kernel of nested calls such as {@code lower(hex(MD5(x)))}, so that the inner results need not be copied to
 * DuckDB and back. A call that has both SQL and a kernel joins in, provided that one of the calls has only a kernel.
 */
public final class KernelFusion {
    /** The arguments of each fused call, from the outermost in. */
    private final List<List<Term>> scopes = new ArrayList<>();
    /** Those of the arguments that DuckDB still computes. */
    private final Set<Term> unfused = Sets.newIdentityHashSet();

    private final Set<Term> fusedArguments = Sets.newIdentityHashSet();
    private final List<Term> operands = new ArrayList<>();
    private int kernelCount;
    private boolean needsJava;

    private KernelFusion() {}

    /** Returns the call itself if there is nothing to gain. */
    public static Call apply(Call call) {
        if (call.traits().isVolatile() || call.traits().hasSubquery()) {
            return call;
        }
        KernelFusion fusion = new KernelFusion();
        KernelCall outermost = fusion.open(call);
        if (outermost == null) {
            return call;
        }
        ColumnKernel fused = fusion.fuse(outermost);
        if (fusion.kernelCount == 1 || !fusion.needsJava) {
            return call;
        }
        // An argument that DuckDB needs as well would be computed twice, and in nested calls exponentially often.
        if (Terms.find(Argument.class, fusion.operands).stream().anyMatch(fusion.fusedArguments::contains)) {
            return call;
        }
        Term body = KernelCall.of(call.body().type(), fused, fusion.operands);
        for (List<Term> scope : Lists.reverse(fusion.scopes)) {
            List<Term> arguments = scope.stream()
                    .filter(argument -> argument instanceof Argument && fusion.unfused.contains(argument))
                    .toList();
            body = arguments.isEmpty() ? body : new Call("", body.type(), arguments, body, call.traits());
        }
        return new Call(call.name(), call.type(), List.of(), body, call.traits());
    }

    private ColumnKernel fuse(KernelCall call) {
        kernelCount++;
        List<ColumnKernel> inputs = new ArrayList<>();
        for (Term operand : call.operands()) {
            if (!(operand instanceof Constant)) {
                inputs.add(valueOf(operand));
            }
        }
        return input -> {
            List<Column> arguments = new ArrayList<>();
            for (ColumnKernel each : inputs) {
                arguments.add(each.compute(input));
            }
            return KernelRunner.compute(call, arguments, input.rowCount());
        };
    }

    private ColumnKernel valueOf(Term operand) {
        KernelCall inner = operand.traits().isConstant() ? null : open(operand);
        if (inner != null) {
            return fuse(inner);
        }
        int index = operands.size();
        operands.add(operand);
        return input -> input.column(index);
    }

    /** Finds the kernel that gives a term's value, and takes over the arguments of the calls around it. */
    private @Nullable KernelCall open(Term outer) {
        List<List<Term>> entered = new ArrayList<>();
        List<Term> passed = new ArrayList<>();
        boolean hasSql = false;
        Term term = outer;
        while (!(term instanceof KernelCall)) {
            Term inner;
            if (term instanceof Call call) {
                entered.add(call.arguments());
                inner = call.body();
            } else if (term instanceof Argument argument
                    && (unfused.contains(argument) || entered.stream().anyMatch(scope -> scope.contains(argument)))) {
                // Any other argument belongs to a call further out, which has computed it already.
                passed.add(argument);
                inner = argument.source();
            } else if (term instanceof Template shortcut && shortcut.form() == Template.Form.SHORTCUT) {
                hasSql = true;
                inner = shortcut.operands().get(shortcut.operands().size() - 1);
            } else if (term instanceof Template cast
                    && cast.form() == Template.Form.VALUE
                    && cast.sql().equals("{0}")) {
                inner = cast.operands().get(0);
            } else {
                return null;
            }
            if (!ExpressionCompiler.holdsSameValues(inner.type(), term.type())) {
                return null;
            }
            term = inner;
        }
        KernelCall found = (KernelCall) term;
        if (found.kernel().mayDecline() || found.kernel().hasSideEffects()) {
            return null;
        }
        scopes.addAll(entered);
        entered.forEach(unfused::addAll);
        passed.forEach(unfused::remove);
        fusedArguments.addAll(passed);
        needsJava |= !hasSql;
        return found;
    }
}

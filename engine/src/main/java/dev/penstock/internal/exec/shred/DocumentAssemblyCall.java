package dev.penstock.internal.exec.shred;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.dynamic.ShreddedDocuments;
import dev.penstock.internal.base.dynamic.ShreddedPath;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.json.PathKernel;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A call that puts a document together again from its buckets and the columns of its shredded paths. */
final class DocumentAssemblyCall {
    /** Its one operand is a tuple, since a kernel does not get the rows in which an operand is NULL. */
    private record AssemblyKernel(List<ShreddedPath> paths, Set<ShreddedPath> mixed, ShreddedDocuments documents)
            implements ColumnKernel {
        @Override
        public Column compute(KernelInput input) {
            return documents.assemble(((TupleColumn) input.column(0)).elements());
        }
    }

    private final AssemblyKernel kernel;
    private final List<Term> stored;

    private DocumentAssemblyCall(AssemblyKernel kernel, List<Term> stored) {
        this.kernel = kernel;
        this.stored = stored;
    }

    /**
     * @param columns one for each path
     * @param mixed the paths that have another type in some row
     */
    static Term call(Type type, Term buckets, List<Term> columns, List<ShreddedPath> paths, Set<ShreddedPath> mixed) {
        Term stored =
                Terms.tuple(Stream.concat(Stream.of(buckets), columns.stream()).toList());
        return new KernelCall(type, List.of(stored), new AssemblyKernel(paths, mixed, new ShreddedDocuments(paths)));
    }

    /** Empty unless the term is such a call. */
    static Optional<DocumentAssemblyCall> of(Term term) {
        return term instanceof KernelCall call && call.kernel() instanceof AssemblyKernel kernel
                ? Optional.of(
                        new DocumentAssemblyCall(kernel, call.operands().get(0).children()))
                : Optional.empty();
    }

    Term buckets() {
        return stored.get(0);
    }

    Optional<Term> column(PathKernel wanted) {
        return find(wanted).map(each -> stored.get(1 + kernel.paths().indexOf(each)));
    }

    boolean isMixed(PathKernel wanted) {
        return find(wanted).filter(kernel.mixed()::contains).isPresent();
    }

    private Optional<ShreddedPath> find(PathKernel wanted) {
        return kernel.paths().stream()
                .filter(each -> each.path().equals(wanted.path()))
                .findFirst();
    }
}

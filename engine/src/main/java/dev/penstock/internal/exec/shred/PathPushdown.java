package dev.penstock.internal.exec.shred;

import com.google.common.collect.Iterables;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.DynamicKernel;
import dev.penstock.internal.sql.function.json.DynamicSubcolumns;
import dev.penstock.internal.sql.function.json.PathKernel;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Barrier;
import dev.penstock.internal.sql.plan.Relation.Distinct;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.Join;
import dev.penstock.internal.sql.plan.Relation.PartScan;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.UnionAll;
import dev.penstock.internal.sql.plan.Relations;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.TermRewriter;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Lets a node that reads a path of a document take it from the scans below, so that the document is assembled only where it is
 * needed whole. Every plan passes here on its way to DuckDB, also those of merges and mutations, which are not optimized.
 */
public final class PathPushdown {
    private record Wanted(long document, PathKernel path) {}

    /** The inputs of the node, which gain two columns for each path. */
    private Relation node;

    private final Map<Wanted, Optional<ShreddedPathColumns>> columns = new HashMap<>();

    /** The columns behind each term that has replaced the reading of a path. */
    private final IdentityHashMap<Term, ShreddedPathColumns> replaced = new IdentityHashMap<>();

    private PathPushdown(Relation node) {
        this.node = node;
    }

    /** The result gives the same outputs, and has no scan of a shredded column. It does not enter subqueries. */
    public static Relation apply(Relation relation, List<Variable> outputs) {
        return readsShreddedColumn(relation)
                ? ShreddedScans.withoutUnusedAssembly(relation.rewrite(PathPushdown::rewrite), outputs)
                : relation;
    }

    private static boolean readsShreddedColumn(Relation relation) {
        return relation instanceof PartScan scan
                ? ShreddedScans.readsShreddedColumn(scan)
                : relation.children().stream().anyMatch(PathPushdown::readsShreddedColumn);
    }

    private static Relation rewrite(Relation node) {
        if (node instanceof PartScan scan) {
            return ShreddedScans.readsShreddedColumn(scan) ? ShreddedScans.assembled(scan) : scan;
        }
        PathPushdown pushdown = new PathPushdown(node);
        Relation changed = node.map(child -> child, new TermRewriter(pushdown::rewrite)::rewrite);
        Iterator<Relation> inputs = pushdown.node.children().iterator();
        return changed.mapChildren(unused -> inputs.next());
    }

    private Term rewrite(Term term) {
        if (term instanceof Call named && named.name().equals(DynamicSubcolumns.FUNCTION)) {
            // Its arguments would make the whole document count as used.
            return new Call("", named.type(), List.of(), named.body());
        }
        if (!(term instanceof KernelCall call)) {
            return term;
        }
        if (call.kernel() instanceof PathKernel path
                && call.operands().get(0) instanceof Template bucket
                && Terms.source(bucket.operands().get(0)) instanceof Variable document
                && document.type() instanceof JsonType) {
            Optional<ShreddedPathColumns> found =
                    columns.computeIfAbsent(new Wanted(document.id(), path), wanted -> provide(wanted, call.type()));
            if (found.isPresent()) {
                Term value = found.get().dynamic();
                replaced.put(value, found.get());
                return value;
            }
        }
        if (call.kernel() instanceof DynamicKernel kernel) {
            ShreddedPathColumns path = replaced.get(withoutCalls(call.operands().get(0)));
            return path == null ? term : path.applied(kernel, call.type());
        }
        return term;
    }

    private static Term withoutCalls(Term term) {
        Term source = Terms.source(term);
        return source instanceof Call call ? withoutCalls(call.body()) : source;
    }

    /** The columns' types depend on all the sources, so a first walk only collects those. */
    private Optional<ShreddedPathColumns> provide(Wanted wanted, Type dynamic) {
        List<Term> sources = new ArrayList<>();
        boolean isReached = new Route(List.of(), source -> {
                    sources.add(source);
                    return List.of();
                })
                .throughInputs(node, wanted.document())
                .isPresent();
        Optional<ShreddedPathColumns> found =
                isReached ? ShreddedPathColumns.of(wanted.path(), dynamic, sources) : Optional.empty();
        found.ifPresent(path -> node = new Route(path.passedOn(), path::from)
                .throughInputs(node, wanted.document())
                .orElseThrow());
        return found;
    }

    /** Adds columns to the nodes that compute a document, and to the projections that pass it on. Empty if there is no way. */
    private record Route(List<Assignment> passedOn, Function<Term, List<Assignment>> fromSource) {
        Optional<Relation> throughInputs(Relation node, long document) {
            for (Relation input : node.children()) {
                if (Relations.columns(input).anyMatch(column -> column.id() == document)) {
                    return to(input, document)
                            .map(extended -> node.mapChildren(each -> each == input ? extended : each));
                }
            }
            return Optional.empty();
        }

        private Optional<Relation> to(Relation node, long document) {
            if (node instanceof UnionAll union) {
                return toBranches(union, indexOf(union.branches().get(0), document));
            }
            int index = indexOf(node, document);
            if (index >= 0) {
                return node instanceof Project || node instanceof Extend ? toAssignment(node, index) : Optional.empty();
            }
            if (node instanceof Barrier barrier) {
                List<Variable> passed = Stream.concat(
                                barrier.variables().stream(), passedOn.stream().map(Assignment::variable))
                        .toList();
                return to(barrier.input(), document).map(input -> new Barrier(input, passed));
            }
            // Further columns would change what the other nodes compare.
            boolean passesColumnsOn =
                    node instanceof Join || (node instanceof Relation.Unary && !(node instanceof Distinct));
            return passesColumnsOn ? throughInputs(node, document) : Optional.empty();
        }

        private Optional<Relation> toBranches(UnionAll union, int index) {
            List<Project> branches = union.branches().stream()
                    .flatMap(branch -> toAssignment(branch, index).stream())
                    .map(Project.class::cast)
                    .toList();
            return branches.size() == union.branches().size() ? Optional.of(new UnionAll(branches)) : Optional.empty();
        }

        private Optional<Relation> toAssignment(Relation node, int index) {
            Term term = node.assignments().get(index).term();
            if (term.traits().isVolatile() || term.traits().hasSubquery()) {
                return Optional.empty();
            }
            Optional<Relation> below =
                    term instanceof Variable source ? throughInputs(node, source.id()) : Optional.empty();
            if (below.isEmpty()) {
                return Optional.of(with(node, fromSource.apply(term)));
            }
            return node instanceof Project ? Optional.of(with(below.get(), passedOn)) : below;
        }

        private static Relation with(Relation node, List<Assignment> added) {
            List<Assignment> all =
                    Stream.concat(node.assignments().stream(), added.stream()).toList();
            Relation input = node.children().get(0);
            return node instanceof Project ? new Project(input, all) : new Extend(input, all);
        }

        private static int indexOf(Relation node, long variable) {
            return Iterables.indexOf(node.assignments(), each -> each.variable().id() == variable);
        }
    }
}

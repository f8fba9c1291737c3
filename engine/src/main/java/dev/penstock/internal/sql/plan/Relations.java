package dev.penstock.internal.sql.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Properties that are derived from a tree of relations. */
public final class Relations {
    private Relations() {}

    /** The output columns that are read from parts or blocks, or computed. Those of other scans are left out. */
    public static Stream<Term.Variable> columns(Relation relation) {
        if (relation instanceof Relation.PartScan scan) {
            return scan.variables().values().stream();
        }
        if (relation instanceof Relation.BlockScan scan) {
            return scan.variables().stream();
        }
        if (relation instanceof Relation.Barrier barrier) {
            return barrier.variables().stream();
        }
        List<Relation> passing = relation.children();
        if (relation instanceof Relation.Project || relation instanceof Relation.Aggregate) {
            passing = List.of();
        } else if (relation instanceof Relation.UnionAll || relation instanceof Relation.IntersectOrExcept) {
            passing = passing.subList(0, 1);
        }
        return Stream.concat(
                passing.stream().flatMap(Relations::columns),
                relation.assignments().stream().map(Relation.Assignment::variable));
    }

    /**
     * Whether the rows have an order that later nodes must keep. In a block or a topic the order says which row is newer,
     * which a ReplacingMergeTree needs to know. ClickHouse also keeps the order of a sorted subquery.
     */
    public static boolean isOrdered(Relation relation) {
        if (relation instanceof Relation.Sort
                || relation instanceof Relation.BlockScan
                || relation instanceof Relation.StreamScan) {
            return true;
        }
        if (relation instanceof Relation.PrunableScan scan) {
            return scan.isOrdered();
        }
        if (relation instanceof Relation.UnionAll union) {
            return union.branches().stream().anyMatch(Relations::isOrdered);
        }
        return relation instanceof Relation.Unary step
                && !(step instanceof Relation.Aggregate)
                && isOrdered(step.input());
    }

    /** Whether the node works row by row, and would do the same in a second run. */
    public static boolean isRepeatableStep(Relation node) {
        TermTraits traits = TermTraits.of(terms(node).toList(), false);
        return (node instanceof Relation.Project || node instanceof Relation.Extend || node instanceof Relation.Filter)
                && !traits.isVolatile()
                && !traits.hasSubquery();
    }

    /** Whether one of the node's own terms has a subquery. */
    public static boolean hasSubquery(Relation relation) {
        List<Term> terms = new ArrayList<>();
        relation.map(child -> child, term -> {
            terms.add(term);
            return term;
        });
        return TermTraits.of(terms, false).hasSubquery();
    }

    /** A node's condition or assigned terms. Sort keys are left out. */
    public static Stream<Term> terms(Relation relation) {
        if (relation instanceof Relation.Filter filter) {
            return Stream.of(filter.condition());
        }
        return relation instanceof Relation.Join join
                ? Stream.of(join.condition())
                : relation.assignments().stream().map(Relation.Assignment::term);
    }
}

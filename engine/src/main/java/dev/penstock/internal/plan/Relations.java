package dev.penstock.internal.plan;

import java.util.List;
import java.util.stream.Stream;

/** What walks over a plan ask of its steps. */
public final class Relations {
    private Relations() {}

    /** Those that come from parts and blocks, and those computed on the way. */
    public static Stream<Term.Variable> columns(Relation relation) {
        if (relation instanceof Relation.PartScan scan) {
            return scan.variables().values().stream();
        }
        if (relation instanceof Relation.BlockScan scan) {
            return scan.variables().stream();
        }
        List<Relation> passing = relation.inputs();
        if (relation instanceof Relation.Project || relation instanceof Relation.Aggregate) {
            passing = List.of();
        } else if (relation instanceof Relation.Concatenate || relation instanceof Relation.Compare) {
            passing = passing.subList(0, 1);
        }
        return Stream.concat(
                passing.stream().flatMap(Relations::columns),
                assignments(relation).stream().map(Relation.Assignment::variable));
    }

    /**
     * Whether the rows have an order that later steps must keep. That of a block or a topic says which row is the later
     * one, as a ReplacingMergeTree needs to know, and ClickHouse keeps that of a sorted subquery too.
     */
    public static boolean isOrdered(Relation relation) {
        if (relation instanceof Relation.Sort
                || relation instanceof Relation.BlockScan
                || relation instanceof Relation.FeedScan) {
            return true;
        }
        if (relation instanceof Relation.Concatenate union) {
            return union.branches().stream().anyMatch(Relations::isOrdered);
        }
        return relation instanceof Relation.Unary step
                && !(step instanceof Relation.Aggregate)
                && isOrdered(step.input());
    }

    /** A step's condition or assignments, and not the keys that it sorts by. */
    public static Stream<Term> terms(Relation relation) {
        if (relation instanceof Relation.Filter filter) {
            return Stream.of(filter.condition());
        }
        return relation instanceof Relation.Join join
                ? Stream.of(join.condition())
                : assignments(relation).stream().map(Relation.Assignment::term);
    }

    public static List<Relation.Assignment> assignments(Relation relation) {
        if (relation instanceof Relation.Project project) {
            return project.assignments();
        }
        if (relation instanceof Relation.Extend extend) {
            return extend.assignments();
        }
        if (relation instanceof Relation.Aggregate aggregate) {
            return Stream.concat(aggregate.keys().stream(), aggregate.aggregates().stream())
                    .toList();
        }
        return relation instanceof Relation.Unnest unnest ? unnest.arrays() : List.of();
    }
}

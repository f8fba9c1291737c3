package dev.penstock.internal.statement;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Relation.Aggregate;
import dev.penstock.internal.plan.Relation.BlockScan;
import dev.penstock.internal.plan.Relation.Compare;
import dev.penstock.internal.plan.Relation.Concatenate;
import dev.penstock.internal.plan.Relation.Extend;
import dev.penstock.internal.plan.Relation.Filter;
import dev.penstock.internal.plan.Relation.Join;
import dev.penstock.internal.plan.Relation.Limit;
import dev.penstock.internal.plan.Relation.Numbers;
import dev.penstock.internal.plan.Relation.Project;
import dev.penstock.internal.plan.Relation.Sort;
import dev.penstock.internal.plan.Relation.TableRead;
import dev.penstock.internal.plan.Relation.Unnest;
import dev.penstock.internal.plan.Relations;
import dev.penstock.internal.plan.Term.Subplan;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.Quoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The lines that EXPLAIN shows for a plan: each step, above those that it reads from. */
final class Explanation {
    private final List<String> lines = new ArrayList<>();

    private Explanation() {}

    static List<String> of(Plan plan) {
        Explanation explanation = new Explanation();
        explanation.lines.add(plan.fields().stream()
                .map(field -> Quoting.name(field.name()) + " " + field.type())
                .collect(joining(", ", "Output (", ")")));
        explanation.add(plan.relation(), "  ");
        return explanation.lines;
    }

    private void add(Relation relation, String indent) {
        String inner = indent + "  ";
        lines.add(indent + title(relation));
        if (relation instanceof TableRead read) {
            lines.add(inner + "Parts: " + read.parts().size() + "/" + read.allParts());
            read.parts().forEach(part -> lines.add(inner + "  " + part));
            return;
        }
        relation.children().forEach(input -> add(input, inner));
        if (relation instanceof Filter || relation instanceof Project) {
            for (Subplan subplan :
                    Terms.find(Subplan.class, Relations.terms(relation).toList())) {
                lines.add(inner + "Subquery");
                add(subplan.relation(), inner + "  ");
            }
        }
    }

    private static String title(Relation relation) {
        if (relation instanceof TableRead read) {
            return "ReadFromMergeTree (" + read.table() + ")";
        }
        if (relation instanceof BlockScan scan) {
            return "ReadFromMemory (rows: " + scan.block().rowCount() + ")";
        }
        if (relation instanceof Relation.FeedScan scan) {
            return "ReadFrom" + scan.source();
        }
        if (relation instanceof Numbers numbers) {
            return numbers.count() == 1 ? "OneRow" : "Numbers (rows: " + numbers.count() + ")";
        }
        if (relation instanceof Aggregate aggregate) {
            return "Aggregating (keys: " + aggregate.keys().size() + ")";
        }
        if (relation instanceof Sort sort) {
            return "Sorting (keys: " + sort.keys().size() + ")";
        }
        if (relation instanceof Limit limit) {
            return "Limit ("
                    + (limit.count().isPresent() ? "rows: " + limit.count().getAsLong() + ", " : "") + "offset: "
                    + limit.offset() + ")";
        }
        if (relation instanceof Join join) {
            return "Join (" + join.pairing().name().toLowerCase(Locale.ROOT).replace('_', ' ') + ")";
        }
        if (relation instanceof Compare compare) {
            return compare.keepsShared() ? "Intersect" : "Except";
        }
        if (relation instanceof Project
                || relation instanceof Extend
                || relation instanceof Relation.Window
                || relation instanceof Relation.RowPosition) {
            return "Expression";
        }
        return relation instanceof Unnest
                ? "ArrayJoin"
                : relation instanceof Concatenate
                        ? "Union"
                        : relation.getClass().getSimpleName();
    }
}

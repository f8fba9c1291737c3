package dev.penstock.internal.command.statement;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.ReadReport;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.BlockScan;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.IntersectOrExcept;
import dev.penstock.internal.sql.plan.Relation.Join;
import dev.penstock.internal.sql.plan.Relation.Limit;
import dev.penstock.internal.sql.plan.Relation.Numbers;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.Sort;
import dev.penstock.internal.sql.plan.Relation.TableRead;
import dev.penstock.internal.sql.plan.Relation.UnionAll;
import dev.penstock.internal.sql.plan.Relation.Unnest;
import dev.penstock.internal.sql.plan.Relations;
import dev.penstock.internal.sql.plan.Term.Subplan;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The lines that EXPLAIN shows for a plan: each step, above those that it reads from. */
final class ExplainText {
    private final List<String> lines = new ArrayList<>();

    private ExplainText() {}

    static List<String> of(Plan plan) {
        ExplainText explanation = new ExplainText();
        explanation.lines.add(plan.fields().stream()
                .map(field -> SqlQuoting.name(field.name()) + " " + field.type())
                .collect(joining(", ", "Output (", ")")));
        explanation.add(plan.relation(), "  ");
        return explanation.lines;
    }

    private void add(Relation relation, String indent) {
        String inner = indent + "  ";
        lines.add(indent + title(relation));
        if (relation instanceof TableRead read) {
            add(read.report(), inner);
            return;
        }
        // What lies below would tell of the rows that the user may not see.
        if (relation instanceof Relation.Barrier) {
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

    private void add(ReadReport read, String indent) {
        lines.add(indent + "Parts: " + read.parts().size() + "/" + read.allParts());
        read.parts().forEach(part -> lines.add(indent + "  " + part));
        lines.add(indent + "Rows: " + read.rows());
        if (!read.steps().isEmpty()) {
            lines.add(indent + "Indexes:");
        }
        for (ReadReport.Step step : read.steps()) {
            lines.add(indent + "  " + step.title() + ": " + kept(step.parts()) + " parts"
                    + (step.rowGroups() == null ? "" : ", " + kept(step.rowGroups()) + " row groups"));
        }
    }

    private static String kept(ReadReport.Kept kept) {
        return kept.after() + "/" + kept.before();
    }

    private static String title(Relation relation) {
        if (relation instanceof TableRead read) {
            return "ReadFromMergeTree (" + read.report().table() + ")";
        }
        if (relation instanceof BlockScan scan) {
            return "ReadFromMemory (rows: " + scan.block().rowCount() + ")";
        }
        if (relation instanceof Relation.StreamScan scan) {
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
            return "Join (" + join.type().name().toLowerCase(Locale.ROOT).replace('_', ' ') + ")";
        }
        if (relation instanceof IntersectOrExcept compare) {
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
                : relation instanceof UnionAll ? "Union" : relation.getClass().getSimpleName();
    }
}

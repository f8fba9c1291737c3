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
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Argument;
import dev.penstock.internal.plan.Term.Call;
import dev.penstock.internal.plan.Term.KernelCall;
import dev.penstock.internal.plan.Term.Subplan;
import dev.penstock.internal.plan.Term.Template;
import dev.penstock.internal.type.Quoting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;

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
        relation.inputs().forEach(input -> add(input, inner));
        Set<Term> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        if (relation instanceof Filter filter) {
            addSubqueries(filter.condition(), inner, seen);
        } else if (relation instanceof Project project) {
            project.assignments().forEach(each -> addSubqueries(each.term(), inner, seen));
        }
    }

    private void addSubqueries(Term term, String indent, Set<Term> seen) {
        if (!term.traits().hasSubquery() || !seen.add(term)) {
            return;
        }
        if (term instanceof Subplan subplan) {
            lines.add(indent + "Subquery");
            add(subplan.relation(), indent + "  ");
        } else if (term instanceof Argument argument) {
            addSubqueries(argument.source(), indent, seen);
        } else if (term instanceof Call call) {
            addSubqueries(call.body(), indent, seen);
        } else if (term instanceof Template template) {
            template.operands().forEach(operand -> addSubqueries(operand, indent, seen));
        } else if (term instanceof KernelCall call) {
            call.operands().forEach(operand -> addSubqueries(operand, indent, seen));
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
        if (relation instanceof Project || relation instanceof Extend) {
            return "Expression";
        }
        return relation instanceof Unnest
                ? "ArrayJoin"
                : relation instanceof Concatenate
                        ? "Union"
                        : relation.getClass().getSimpleName();
    }
}

package dev.penstock.internal.read;

import dev.penstock.internal.analyze.Analyzer;
import dev.penstock.internal.analyze.Context;
import dev.penstock.internal.analyze.Input;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.table.CollapseRule;
import dev.penstock.internal.table.MergeTree;
import java.util.ArrayList;
import java.util.List;

/** The rows that remain once an engine's rule has been applied to those with equal keys. */
public final class CollapsedInput implements Input {
    private final SequencedInput rows;
    private final CollapseRule rule;
    private final List<Term> key = new ArrayList<>();
    private final Variable sequence;

    public CollapsedInput(MergeTree tree, SequencedInput rows, boolean withinPartitions, Context context) {
        this.rows = rows;
        this.rule = tree.collapseRule().orElseThrow();
        this.sequence = rows.sequence();
        rule.requiredColumns().forEach(rows::variable);
        if (withinPartitions) {
            key.addAll(Analyzer.expressions(tree.clause().partitionKey(), rows, context));
        }
        key.addAll(Analyzer.expressions(tree.clause().sortingKey(), rows, context));
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return rows.columns();
    }

    @Override
    public Variable variable(String column) {
        return rows.variable(column);
    }

    @Override
    public Relation relation() {
        return rule.collapse(new CollapseRule.Rows(rows.relation(), rows::variable, key, sequence));
    }
}

package dev.penstock.internal.table.scan;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.table.collapse.CollapseRule;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.input.SequencedInput;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What is stored of the rows of one partition, once an engine's rule has been applied to those with equal keys. */
public final class CollapsedInput implements TableInput {
    private final SequencedInput rows;
    private final CollapseRule rule;
    private final List<Term> key;
    private final Map<String, Variable> columns = new LinkedHashMap<>();
    private final Variable sequence;
    private final AnalysisContext context;

    public CollapsedInput(MergeTree tree, SequencedInput rows, AnalysisContext context) {
        this.rows = rows;
        this.rule = tree.collapseRule().orElseThrow();
        this.sequence = rows.sequence();
        this.context = context;
        rule.requiredColumns().forEach(this::variable);
        this.key = Analyzer.expressions(tree.clause().sortingKey(), rows, context);
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return rows.columns();
    }

    @Override
    public List<Field> virtualColumns() {
        return rows.virtualColumns();
    }

    @Override
    public Variable variable(String column) {
        return columns.computeIfAbsent(column, rows::variable);
    }

    @Override
    public Relation relation() {
        return rule.collapseForPart(new CollapseRule.Rows(rows.relation(), columns, key, sequence), context);
    }
}

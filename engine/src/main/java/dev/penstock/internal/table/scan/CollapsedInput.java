package dev.penstock.internal.table.scan;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.analyze.AnalysisContext;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.analyze.TableInput;
import dev.penstock.internal.sql.optimize.RowExpressions;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.collapse.CollapseRule;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.query.SequencedInput;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The rows that remain once an engine's rule has been applied to those with equal keys. */
public final class CollapsedInput implements TableInput {
    private final SequencedInput rows;
    private final CollapseRule rule;
    private final List<Term> key;
    private final Map<String, Variable> columns = new LinkedHashMap<>();
    private final Variable sequence;
    private final boolean isFinal;
    private final AnalysisContext context;
    private final List<Term> filters = new ArrayList<>();

    /** What is stored of the rows of one partition. */
    public static TableInput forPart(MergeTree tree, SequencedInput rows, AnalysisContext context) {
        return new CollapsedInput(tree, rows, false, false, context);
    }

    public static TableInput forFinal(
            MergeTree tree, SequencedInput rows, boolean withinPartitions, AnalysisContext context) {
        return new CollapsedInput(tree, rows, true, withinPartitions, context);
    }

    private CollapsedInput(
            MergeTree tree, SequencedInput rows, boolean isFinal, boolean withinPartitions, AnalysisContext context) {
        this.rows = rows;
        this.rule = tree.collapseRule().orElseThrow();
        this.sequence = rows.sequence();
        this.isFinal = isFinal;
        this.context = context;
        rule.requiredColumns().forEach(this::variable);
        List<Expression> keyExpressions = new ArrayList<>();
        if (withinPartitions) {
            keyExpressions.addAll(tree.clause().partitionKey());
        }
        keyExpressions.addAll(tree.clause().sortingKey());
        this.key = Analyzer.expressions(keyExpressions, rows, context);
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
    public boolean applyPrewhere(Supplier<Term> condition) {
        filters.add(condition.get());
        return true;
    }

    @Override
    public Map<String, Variable> prunableColumns() {
        return rows.prunableColumns();
    }

    /** Tests only what the rows that collapse into one have in common. Skipping a newer row could bring an older one back. */
    @Override
    public Relation relation(ScanCondition condition) {
        List<RowExpression> common = key.stream()
                .flatMap(term -> RowExpressions.of(term, rows.prunableColumns()).stream())
                .toList();
        return collapse(rows.relation(
                condition.map(test -> test.subject().isDeterminedBy(common) ? test : ScanCondition.ALWAYS)));
    }

    @Override
    public Relation relation() {
        return collapse(rows.relation());
    }

    private Relation collapse(Relation read) {
        Relation stored = filters.isEmpty() ? read : new Filter(read, Terms.all(filters));
        CollapseRule.Rows all = new CollapseRule.Rows(stored, columns, key, sequence);
        Relation collapsed = isFinal ? rule.collapse(all) : rule.collapseForPart(all, context);
        return rule.visibility(all)
                .filter(visible -> isFinal)
                .<Relation>map(visible -> new Filter(collapsed, visible))
                .orElse(collapsed);
    }
}

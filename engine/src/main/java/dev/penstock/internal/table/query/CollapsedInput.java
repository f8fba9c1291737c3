package dev.penstock.internal.table.query;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.analyze.AnalysisContext;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.analyze.TableInput;
import dev.penstock.internal.sql.plan.ColumnPredicate;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.collapse.CollapseRule;
import dev.penstock.internal.table.definition.MergeTree;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The rows that remain once an engine's rule has been applied to those with equal keys. */
public final class CollapsedInput implements TableInput {
    private final SequencedInput rows;
    private final CollapseRule rule;
    private final List<Expression> keyExpressions = new ArrayList<>();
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

    /** Only what the rows that collapse into one have in common. Otherwise a part could be lost to a row that it replaces. */
    @Override
    public List<Expression> prunableKeys() {
        List<String> common =
                keyExpressions.stream().map(ExpressionPrinter::oneLine).toList();
        return rows.prunableKeys().stream()
                .filter(each -> common.contains(ExpressionPrinter.oneLine(each)))
                .toList();
    }

    @Override
    public void prune(List<ColumnPredicate> restrictions) {
        rows.prune(restrictions);
    }

    @Override
    public Relation relation() {
        Relation stored = filters.isEmpty() ? rows.relation() : new Filter(rows.relation(), Terms.all(filters));
        CollapseRule.Rows all = new CollapseRule.Rows(stored, columns, key, sequence);
        Relation collapsed = isFinal ? rule.collapse(all) : rule.collapseForPart(all, context);
        return rule.visibility(all)
                .filter(visible -> isFinal)
                .<Relation>map(visible -> new Filter(collapsed, visible))
                .orElse(collapsed);
    }
}

package dev.penstock.internal.table.index;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.context.VisibleColumns;
import dev.penstock.internal.sql.optimize.RowExpressionReducer;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Expression;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Resolves the expressions in a table's definition, such as keys and indexes, to the form in which pruning compares them. */
public final class PruningExpressions implements VisibleColumns {
    private final Table table;
    private final AnalysisContext context;
    private final Map<String, Variable> variables = new HashMap<>();

    public PruningExpressions(Table table, AnalysisContext context) {
        this.table = table;
        this.context = context;
    }

    /** Empty for an expression that no filter could be matched with. */
    public Optional<RowExpression> resolve(Expression expression) {
        if (expression instanceof Expression.Identifier name) {
            for (Field field : table.storedFields()) {
                if (field.name().equals(name.dotted())) {
                    return Optional.of(new RowExpression.Input(field.name(), RowExpression.plain(field.type())));
                }
            }
        }
        return RowExpressionReducer.of(
                Analyzer.expressions(List.of(expression), this, context).get(0), variables);
    }

    /** The stored columns that some expressions of a table read. */
    public static Set<String> columnsOf(List<Expression> expressions, Table table, AnalysisContext context) {
        PruningExpressions row = new PruningExpressions(table, context);
        Analyzer.expressions(expressions, row, context);
        return row.columnsRead();
    }

    /** The stored columns that have been resolved over this object. */
    public Set<String> columnsRead() {
        return Set.copyOf(variables.keySet());
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return table.readableColumns();
    }

    @Override
    public Variable variable(String column) {
        return variables.computeIfAbsent(column, name -> Variable.fresh(typeOf(name)));
    }
}

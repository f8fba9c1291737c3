package dev.penstock.internal.table.storage;

import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.VisibleColumns;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.DefaultKind;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.query.QueryContext;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the stored columns that expressions read, through aliases too. */
public final class ColumnUses implements VisibleColumns {
    private final List<ColumnDeclaration> columns;
    private final Set<String> used = new LinkedHashSet<>();

    /** An EPHEMERAL column counts as one that is stored. */
    public ColumnUses(List<ColumnDeclaration> columns) {
        this.columns = columns.stream()
                .map(column -> column.has(DefaultKind.EPHEMERAL) ? column.withComputed(null) : column)
                .toList();
    }

    public static Set<String> of(List<Expression> expressions, Table table, QueryContext context) {
        ColumnUses uses = new ColumnUses(table.columns());
        expressions.forEach(expression -> Analyzer.expressions(
                List.of(expression), uses, context.in(table.name().requireDatabase())));
        return uses.used;
    }

    /** The columns that decide where a row is stored, and which rows it collapses with. */
    public static Set<String> ofKeys(Table table, QueryContext context) {
        return context.storages()
                .mergeTree(table)
                .map(tree -> Stream.of(
                                tree.clause().partitionKey(), tree.clause().sortingKey(), tree.markers())
                        .flatMap(List::stream)
                        .toList())
                .map(keys -> of(keys, table, context))
                .orElse(Set.of());
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return columns;
    }

    @Override
    public Variable variable(String column) {
        used.add(column);
        return Variable.fresh(typeOf(column));
    }
}

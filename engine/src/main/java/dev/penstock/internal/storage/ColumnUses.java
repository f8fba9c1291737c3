package dev.penstock.internal.storage;

import dev.penstock.internal.analyze.Analyzer;
import dev.penstock.internal.analyze.Row;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.syntax.ColumnDeclaration.Role;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.table.MergeTree;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the stored columns that expressions read, through aliases too. */
public final class ColumnUses implements Row {
    private final List<ColumnDeclaration> columns;
    private final Set<String> used = new LinkedHashSet<>();

    /** An EPHEMERAL column counts as one that is stored. */
    public ColumnUses(List<ColumnDeclaration> columns) {
        this.columns = columns.stream()
                .map(column -> column.has(Role.EPHEMERAL) ? column.withComputed(null) : column)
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
        return MergeTree.of(table)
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

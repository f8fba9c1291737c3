package dev.penstock.internal.table.input;

import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.table.query.Storages;
import java.util.List;

/** A local table's rows, as Distributed tables show them. */
public final class DistributedInput {
    private DistributedInput() {}

    public static TableInput of(Table distributed, TableInput local) {
        return withColumns(distributed.columns(), local);
    }

    public static TableInput withColumns(List<ColumnDeclaration> columns, TableInput local) {
        return shape(columns).equals(shape(local.columns())) ? local : NarrowedInput.of(columns, local);
    }

    /** The rows of the last table of a {@link Storages#chain}, as its first shows them. */
    public static TableInput of(List<Table> chain, TableInput stored) {
        return chain.size() == 1 ? stored : of(chain.get(0), of(chain.subList(1, chain.size()), stored));
    }

    private static List<String> shape(List<ColumnDeclaration> columns) {
        return columns.stream()
                .filter(column -> !column.has(ColumnDeclaration.DefaultKind.EPHEMERAL))
                .map(column -> column.field() + " " + column.isOrdinary())
                .toList();
    }
}

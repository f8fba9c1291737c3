package dev.penstock.internal.node;

import dev.penstock.internal.analyze.Input;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.syntax.ColumnDeclaration;
import java.util.List;

/** A local table's rows, as Distributed tables show them. */
public final class DistributedInput {
    private DistributedInput() {}

    public static Input of(Table distributed, Input local) {
        return shape(distributed.readableColumns()).equals(shape(local.columns()))
                ? local
                : NarrowedInput.of(distributed.columns(), local);
    }

    /** The rows of the last table of a {@link Storages#chain}, as its first shows them. */
    public static Input of(List<Table> chain, Input stored) {
        return chain.size() == 1 ? stored : of(chain.get(0), of(chain.subList(1, chain.size()), stored));
    }

    private static List<String> shape(List<ColumnDeclaration> columns) {
        return columns.stream()
                .map(column -> column.field() + " " + column.isOrdinary())
                .toList();
    }
}

package dev.penstock.internal.meta.catalog;

import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.InlineDisk;
import java.util.Map;
import java.util.Optional;

/** Those of a table's {@code disk(...)}. The store keeps a copy, since the table's objects are deleted after its DROP. */
public record DiskParameters(Map<String, String> values) {
    public static Optional<DiskParameters> of(Table table) {
        return table.definition() instanceof Definition.TableDefinition definition
                ? InlineDisk.in(definition.engine().settings()).map(disk -> new DiskParameters(disk.texts()))
                : Optional.empty();
    }

    /** Without the values, which may be secret. */
    @Override
    public String toString() {
        return "DiskParameters" + values.keySet();
    }
}

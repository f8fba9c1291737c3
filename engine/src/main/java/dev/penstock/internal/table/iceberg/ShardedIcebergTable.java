package dev.penstock.internal.table.iceberg;

import static dev.penstock.spi.ErrorCode.INCOMPATIBLE_COLUMNS;
import static dev.penstock.spi.ErrorCode.UNKNOWN_TABLE;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.DdlTask;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.definition.IcebergLayout;
import dev.penstock.spi.FailureKind;
import dev.penstock.spi.Host;
import dev.penstock.spi.iceberg.IcebergField;
import dev.penstock.spi.iceberg.IcebergSchema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * The tables of one name on all nodes, which readers see as one. A replicated table is among them once.
 *
 * @param own this node's
 * @param all in the order of the shards
 */
record ShardedIcebergTable(Table own, List<Table> all, IcebergSchema schema) {
    /** Empty unless this node has an Iceberg table of that name, or a materialized view that stores its rows in one. */
    static Optional<Table> find(TableName name, Catalog catalog) {
        return catalog.find(name)
                .filter(unused -> !Table.isInner(name) && !catalog.isTemporary(name))
                .map(catalog::storage)
                .filter(table -> IcebergLayout.schemaOf(table).isPresent());
    }

    static Table require(TableName name, Catalog catalog) {
        return find(name, catalog)
                .orElseThrow(() -> new PenstockException(
                        UNKNOWN_TABLE, "Table " + name + " does not exist, or lacks the setting iceberg = 1"));
    }

    /** Refuses tables that cannot be read as one, since leaving a shard out would lose rows in silence. */
    static ShardedIcebergTable of(TableName name, Snapshot snapshot) {
        Table own = require(name, snapshot.catalog());
        IcebergSchema schema = IcebergLayout.schemaOf(own).orElseThrow();
        Map<UUID, Table> all = new LinkedHashMap<>();
        int lastFieldId = 0;
        for (Host host : snapshot.hosts()) {
            Catalog catalog = snapshot.as(host.id()).catalog();
            Table table =
                    catalog.tableEvenIfDetached(name).map(catalog::storage).orElse(null);
            if (table != null && all.putIfAbsent(table.id(), table) == null) {
                IcebergSchema other = IcebergLayout.schemaOf(table)
                        .orElseThrow(() ->
                                mismatch(name, host, snapshot, "lacks the setting iceberg = 1. Set it there too"));
                if (!fields(other).equals(fields(schema))) {
                    throw mismatch(
                            name,
                            host,
                            snapshot,
                            "has other columns or field ids. Give it the same columns, and then set iceberg = 0 and iceberg = 1 there");
                }
                lastFieldId = Math.max(lastFieldId, other.lastFieldId());
            }
        }
        return new ShardedIcebergTable(
                own, List.copyOf(all.values()), new IcebergSchema(schema.columns(), lastFieldId));
    }

    /** Readers match fields by id, so neither the columns' order nor their comments matter. */
    private static Set<IcebergField> fields(IcebergSchema schema) {
        return schema.columns().stream()
                .map(field -> new IcebergField(
                        field.id(), field.name(), field.isRequired(), field.type(), field.children(), ""))
                .collect(Collectors.toSet());
    }

    /** While a statement ON CLUSTER is on its way through the shards, a reader should try again. */
    private static PenstockException mismatch(TableName name, Host host, Snapshot snapshot, String problem) {
        boolean mayPass = !snapshot.tasks().stream().allMatch(DdlTask::isFinished);
        return new PenstockException(
                mayPass ? FailureKind.TRANSIENT : FailureKind.USER,
                INCOMPATIBLE_COLUMNS,
                "The shards of %s cannot be one Iceberg table: on %s it %s".formatted(name, host.name(), problem),
                null);
    }

    List<UUID> ids() {
        return all.stream().map(Table::id).toList();
    }
}

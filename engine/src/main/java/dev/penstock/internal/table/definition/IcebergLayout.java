package dev.penstock.internal.table.definition;

import com.google.common.collect.Maps;
import dev.penstock.internal.base.layout.IcebergTypes;
import dev.penstock.internal.base.layout.PartLayout;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.meta.catalog.FieldIds;
import dev.penstock.internal.meta.catalog.SchemaHistory;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.spi.iceberg.IcebergSchema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code iceberg = 1} means for a table's definition. In every snapshot, all the parts of such a table are data files of
 * its Iceberg schema: an ALTER replaces the parts that would not be, in the commit that changes the definition.
 */
public final class IcebergLayout {
    private IcebergLayout() {}

    /** Empty unless the table has {@code iceberg = 1}. */
    public static Optional<IcebergSchema> schemaOf(Table table) {
        return Optional.ofNullable(table.schemas().fieldIds())
                .map(ids -> new IcebergSchema(
                        table.columns().stream()
                                .filter(ColumnDeclaration::isStored)
                                .map(column -> IcebergTypes.of(column.field(), ids.of(column.name()), column.comment()))
                                .toList(),
                        ids.last()));
    }

    /** That of the table's new parts. */
    public static PartLayout layoutOf(Table table) {
        return table.schemas().fieldIds() == null ? PartLayout.NATIVE : PartLayout.ICEBERG;
    }

    /**
     * The ids for a definition that CREATE or ALTER asks for, or null if it lacks the setting. The tree's table still has
     * the ids from before. Refuses a column that has no form in Iceberg.
     *
     * @param formerNames for each column whose stored values stay as they are, its name before the statement
     */
    public static @Nullable FieldIds fieldIds(MergeTree tree, Map<String, String> formerNames, Snapshot snapshot) {
        if (!tree.settings().get(MergeTree.ICEBERG)) {
            return null;
        }
        Table table = tree.table();
        IcebergTypes.check(table.storedFields());
        FieldIds former = table.schemas().fieldIds();
        return former == null
                ? ofOtherShard(table, snapshot).orElseGet(() -> FieldIds.NONE.next(table.storedFields(), Map.of()))
                : former.next(table.storedFields(), formerNames);
    }

    /**
     * The shards of a table are one table to Iceberg, so they need the same ids. Shards that run the same statements have them
     * anyway. One that joins later has missed the ALTERs, and takes the ids over.
     */
    private static Optional<FieldIds> ofOtherShard(Table table, Snapshot snapshot) {
        Set<Field> columns = Set.copyOf(table.storedFields());
        return snapshot.tablesEverywhere()
                .filter(other -> other.name().equals(table.name())
                        && snapshot.table(other.id()).isEmpty()
                        && layoutOf(other) == PartLayout.ICEBERG
                        && Set.copyOf(other.storedFields()).equals(columns))
                .flatMap(other -> Stream.ofNullable(other.schemas().fieldIds()))
                .findFirst();
    }

    /**
     * The earlier versions whose parts Iceberg would read differently from a SELECT. For a column that a file lacks, Iceberg
     * gives NULL, and a SELECT gives the column's default.
     */
    public static Set<Integer> versionsLackingDefaults(Table table) {
        if (layoutOf(table) == PartLayout.NATIVE) {
            return Set.of();
        }
        List<String> withDefaults = table.columns().stream()
                .filter(column -> column.isStored()
                        && (column.computed() != null || !column.field().type().isNullable()))
                .map(ColumnDeclaration::name)
                .toList();
        return Set.copyOf(Maps.filterValues(
                        table.schemas().earlier(),
                        written -> !written.stream()
                                .map(SchemaHistory.FileColumn::currentName)
                                .toList()
                                .containsAll(withDefaults))
                .keySet());
    }
}

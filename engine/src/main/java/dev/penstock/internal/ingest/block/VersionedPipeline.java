package dev.penstock.internal.ingest.block;

import static dev.penstock.spi.ErrorCode.UNKNOWN_TABLE;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.ingest.config.KafkaVirtualColumn;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.table.query.PlanDependencies;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.write.MaterializedViews;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.spi.ErrorCode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * The views and target tables that a Kafka table feeds, with the versions of their entries in the catalog. A block that
 * was decoded under older versions is dropped and read again.
 *
 * @param usedColumns the table's columns, virtual ones too, that some view reads
 * @param referencedTables the tables, views and dictionaries that the views name
 */
public record VersionedPipeline(
        ViewPipeline views,
        Map<StoreKey<?>, Long> versions,
        List<Field> virtualColumns,
        Set<String> usedColumns,
        List<Table> referencedTables) {
    /** Fails if the table is gone, a target is missing, or a view no longer fits its tables. */
    public static VersionedPipeline of(UUID tableId, QueryContext context) {
        Catalog catalog = context.catalog();
        Table table = context.snapshot()
                .table(tableId)
                .filter(stored -> catalog.find(stored.name()).isPresent()
                        && !catalog.views(stored.name()).isEmpty())
                .orElseThrow(() ->
                        new PenstockException(UNKNOWN_TABLE, "The table, or its last view, is dropped or detached"));
        return of(ViewPipeline.of(table, context), context);
    }

    public static VersionedPipeline of(ViewPipeline pipeline, QueryContext context) {
        Catalog catalog = context.catalog();
        Set<String> usedColumns = new HashSet<>();
        PlanDependencies dependencies = new PlanDependencies();
        plan(pipeline, context, usedColumns::add, dependencies);
        List<Table> referencedTables = dependencies
                .names()
                .flatMap(name -> catalog.find(name).stream())
                .toList();
        Map<StoreKey<?>, Long> versions = pipeline.allKeys(context.snapshot())
                .distinct()
                .collect(Collectors.toMap(key -> key, context.snapshot()::version));
        return new VersionedPipeline(
                pipeline,
                versions,
                KafkaVirtualColumn.fields(KafkaStorage.table(pipeline.table(), context)),
                usedColumns,
                referencedTables);
    }

    /** Plans every view on no rows. The listener hears which of the first table's columns they read. */
    static List<Plan> plan(
            ViewPipeline pipeline, QueryContext context, Consumer<String> listener, PlanDependencies dependencies) {
        List<Plan> plans = new ArrayList<>();
        for (ViewPipeline.Branch branch : pipeline.branches()) {
            try {
                plans.add(MaterializedViews.plan(
                        branch.view(),
                        branch.target().table(),
                        () -> MaterializedViews.noNewRows(pipeline.table(), pipeline.seenIn(context), listener),
                        branch.target().seenIn(context),
                        dependencies));
            } catch (DataException e) {
                throw JoinedTablesCheck.outage(e.within("view " + branch.view().name()));
            }
            plans.addAll(plan(branch.target(), context, column -> {}, dependencies));
        }
        return plans;
    }

    public void requireCurrentIn(Snapshot snapshot) {
        if (!isCurrentIn(snapshot)) {
            throw new PenstockException(ErrorCode.ABORTED, "A table or a view has changed meanwhile");
        }
    }

    public boolean isCurrentIn(Snapshot snapshot) {
        return versions.entrySet().stream().allMatch(entry -> snapshot.version(entry.getKey()) == entry.getValue());
    }

    /**
     * Whether DDL may have changed what the views mean. A plain view or a Distributed table that they read rests on further
     * tables, and a Distributed table that they write to may have gained a shard.
     */
    public boolean needsPlanning(QueryContext context) {
        Snapshot snapshot = context.snapshot();
        return !isCurrentIn(snapshot)
                || views.isSharded()
                || views.tables()
                        .anyMatch(table ->
                                !context.storages().shards(table, snapshot).isEmpty())
                || referencedTables.stream()
                        .anyMatch(table -> table.query().isPresent()
                                || context.storages()
                                        .find(table)
                                        .filter(storage ->
                                                storage.databaseArgument().isPresent())
                                        .isPresent()
                                || !snapshot.catalog().find(table.name()).equals(Optional.of(table)));
    }

    public boolean isStopped() {
        return views.table().stopped();
    }
}

package dev.penstock.internal.consume;

import static dev.penstock.internal.error.ErrorCode.UNKNOWN_TABLE;

import dev.penstock.internal.catalog.Catalog;
import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.error.ErrorCode;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.table.KafkaColumn;
import dev.penstock.internal.topic.KafkaStorage;
import dev.penstock.internal.type.Field;
import dev.penstock.internal.write.Pipeline;
import dev.penstock.internal.write.Views;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * The views and target tables that a Kafka table feeds, with the versions of their entries in the catalog. A block that
 * was decoded under older versions is dropped and read again.
 *
 * @param usedColumns the table's columns, virtual ones too, that some view reads
 */
record Route(Pipeline pipeline, Map<Key<?>, Long> versions, List<Field> virtualColumns, Set<String> usedColumns) {
    /** Fails if the table is gone, a target is missing, or a view no longer fits its tables. */
    static Route of(UUID tableId, QueryContext context) {
        Catalog catalog = context.catalog();
        Table table = context.snapshot()
                .table(tableId)
                .filter(stored -> catalog.find(stored.name()).isPresent()
                        && !catalog.views(stored.name()).isEmpty())
                .orElseThrow(() ->
                        new PenstockException(UNKNOWN_TABLE, "The table, or its last view, is dropped or detached"));
        Pipeline pipeline = Pipeline.of(table, context);
        Set<String> usedColumns = new HashSet<>();
        plan(pipeline, context, usedColumns::add);
        Map<Key<?>, Long> versions = pipeline.allKeys(context.snapshot())
                .distinct()
                .collect(Collectors.toMap(key -> key, context.snapshot()::version));
        return new Route(pipeline, versions, KafkaColumn.fields(KafkaStorage.table(table, context)), usedColumns);
    }

    /** Plans every view on no rows. The listener hears which of the first table's columns they read. */
    static List<Plan> plan(Pipeline pipeline, QueryContext context, Consumer<String> listener) {
        List<Plan> plans = new ArrayList<>();
        for (Pipeline.Branch branch : pipeline.branches()) {
            try {
                plans.add(Views.plan(
                        branch.view(),
                        branch.target().table(),
                        () -> Views.noNewRows(pipeline.table(), context, listener),
                        context));
            } catch (DataException e) {
                throw Lookups.outage(e.within("view " + branch.view().name()));
            }
            plans.addAll(plan(branch.target(), context, column -> {}));
        }
        return plans;
    }

    void requireIn(Snapshot snapshot) {
        if (!holdsIn(snapshot)) {
            throw new PenstockException(ErrorCode.ABORTED, "A table or a view has changed meanwhile");
        }
    }

    boolean holdsIn(Snapshot snapshot) {
        return versions.entrySet().stream().allMatch(entry -> snapshot.version(entry.getKey()) == entry.getValue());
    }

    boolean isStopped() {
        return pipeline.table().stopped();
    }
}

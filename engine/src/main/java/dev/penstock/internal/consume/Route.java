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
 * Where a Kafka table's rows go, as of some versions of the catalog's entries.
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

    /** Whether a failure to plan comes from the rows of other tables or from reading them, so that no DDL is needed. */
    static boolean isOutage(PenstockException failure) {
        return failure.getCause() instanceof DataException
                || Set.of(
                                ErrorCode.MEMORY_LIMIT_EXCEEDED,
                                ErrorCode.NO_REPLICA_HAS_PART,
                                ErrorCode.CANNOT_OPEN_FILE,
                                ErrorCode.CORRUPTED_DATA)
                        .contains(failure.code());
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

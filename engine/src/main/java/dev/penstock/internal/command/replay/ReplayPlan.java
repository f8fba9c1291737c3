package dev.penstock.internal.command.replay;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.UNKNOWN_TABLE;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.ReplayProgress;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.print.DefinitionPrinter;
import dev.penstock.internal.sql.print.PrintStyle;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.write.ContentDigests;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.internal.table.write.ViewPipeline.Branch;
import dev.penstock.spi.ErrorCode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a replay reads and writes under one catalog.
 *
 * @param table the view that is filled, or the table that is rebuilt or repaired
 * @param inputs each starts at a Kafka table or a stored table, and has only the views that lead to the targets
 * @param targets the tables that get parts
 */
record ReplayPlan(Table table, List<ViewPipeline> inputs, List<Table> targets, QueryContext context) {
    static ReplayPlan of(Replay replay, QueryContext context) {
        ReplayPlan plan = switch (replay.kind()) {
            case POPULATE -> populating(replay, context);
            case REBUILD -> rebuilding(replay, context);
            case REPAIR -> repairing(LostPartRepair.of(replay, context.snapshot()), context);
        };
        plan.inputs().stream()
                .flatMap(ViewPipeline::tables)
                .filter(table ->
                        !context.storages().shards(table, context.snapshot()).isEmpty())
                .findFirst()
                .ifPresent(table -> {
                    throw PenstockException.unsupported(
                            replay.kind() + " through " + table.name() + ", which has several shards,");
                });
        return plan;
    }

    private static ReplayPlan repairing(LostPartRepair repair, QueryContext context) {
        return new ReplayPlan(repair.table(), repair.inputs(context), List.of(repair.table()), context);
    }

    private static ReplayPlan populating(Replay replay, QueryContext context) {
        Table view = context.catalog()
                .find(replay.table())
                .filter(Table::isPopulating)
                .orElseThrow(() -> new PenstockException(
                        UNKNOWN_TABLE,
                        "View " + replay.table() + " was dropped or detached before POPULATE had filled it"));
        Table source = context.catalog().table(view.source().orElseThrow());
        if (!isInput(source, context)
                && (context.storages().rowEntries(source).isPresent()
                        || context.storages()
                                .of(source.engine())
                                .databaseArgument()
                                .isPresent())) {
            throw PenstockException.unsupported("POPULATE with TO from a " + source.engineName() + " table");
        }
        ViewPipeline target = ViewPipeline.into(ViewPipeline.target(view, context), context);
        target.tables().forEach(table -> requireParts(table, "POPULATE into", context));
        if (target.tables().anyMatch(source::equals)) {
            throw new PenstockException(
                    ErrorCode.INFINITE_LOOP, "The rows of " + source.name() + " would flow back into it");
        }
        return new ReplayPlan(
                view, joined(upstream(new Branch(view, target), context)), stored(target, context), context);
    }

    static void requireRebuildable(Table table, QueryContext context) {
        if (context.storages().mergeTree(table).isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "%s is a %s table, which stores no parts. Rebuild a table that a view writes to"
                            .formatted(table.name(), table.engineName()));
        }
    }

    private static ReplayPlan rebuilding(Replay replay, QueryContext context) {
        Table table = context.catalog().table(replay.table());
        requireRebuildable(table, context);
        ViewPipeline own = withoutTopics(ViewPipeline.of(table, context), context);
        own.tables().forEach(fed -> requireParts(fed, "Rebuilding", context));
        Map<TableName, ViewPipeline> rebuilt = new LinkedHashMap<>();
        own.withAllBelow()
                .forEach(pipeline -> rebuilt.putIfAbsent(pipeline.table().name(), pipeline));
        List<ViewPipeline> inputs = rebuilt.values().stream()
                .flatMap(pipeline -> feeding(pipeline, context))
                .filter(branch -> !rebuilt.containsKey(sourceOf(branch)))
                .flatMap(branch -> upstream(branch, context))
                .toList();
        if (inputs.stream().flatMap(ViewPipeline::tables).noneMatch(table::equals)) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "No materialized view feeds " + table.name()
                            + " from a topic or a stored table, so there is nothing to rebuild it from");
        }
        // The tables below it are rebuilt whole, so they also need the rows of its other partitions.
        boolean readsItself = replay.partition() != null && !own.branches().isEmpty();
        return new ReplayPlan(
                table,
                joined(Stream.concat(inputs.stream(), readsItself ? Stream.of(own) : Stream.of())),
                stored(own, context),
                context);
    }

    private static void requireParts(Table table, String action, QueryContext context) {
        if (context.storages().has(table, Storage.Feature.STREAMING)
                || context.storages().rowEntries(table).isPresent()) {
            throw PenstockException.unsupported(action + " the " + table.engineName() + " table " + table.name());
        }
    }

    /** Messages that have been sent cannot be taken back, so a rebuild sends none again. */
    private static ViewPipeline withoutTopics(ViewPipeline pipeline, QueryContext context) {
        return new ViewPipeline(
                pipeline.table(),
                pipeline.branches().stream()
                        .filter(branch ->
                                !context.storages().has(branch.target().table(), Storage.Feature.STREAMING))
                        .map(branch -> new Branch(branch.view(), withoutTopics(branch.target(), context)))
                        .toList());
    }

    private static List<Table> stored(ViewPipeline pipeline, QueryContext context) {
        return pipeline.tables()
                .distinct()
                .filter(table -> context.storages().mergeTree(table).isPresent())
                .toList();
    }

    /** The views, and the tables such as Buffer, that pass rows to the pipeline's first table. */
    private static Stream<Branch> feeding(ViewPipeline pipeline, QueryContext context) {
        Optional<TableName> name = Optional.of(pipeline.table().name());
        return context.catalog().tables().stream()
                .filter(table -> table.source().isPresent()
                        ? !table.isPopulating() && table.target().equals(name)
                        : context.storages()
                                .destination(table, context.snapshot())
                                .equals(name))
                .map(table -> new Branch(table, pipeline));
    }

    private static TableName sourceOf(Branch branch) {
        return branch.view().source().orElse(branch.view().name());
    }

    /** Follows a branch up through the tables that store nothing, such as Null, to those that can be read again. */
    private static Stream<ViewPipeline> upstream(Branch branch, QueryContext context) {
        return context.catalog().find(sourceOf(branch)).stream().flatMap(source -> {
            ViewPipeline pipeline = new ViewPipeline(source, List.of(branch));
            if (isInput(source, context)) {
                return Stream.of(pipeline);
            }
            return context.storages().rowEntries(source).isPresent()
                    ? Stream.of()
                    : feeding(pipeline, context).flatMap(earlier -> upstream(earlier, context));
        });
    }

    private static boolean isInput(Table table, QueryContext context) {
        return context.storages().has(table, Storage.Feature.STREAMING)
                || context.storages().mergeTree(table).isPresent();
    }

    /** One pipeline for each table, so that each is read once. */
    private static List<ViewPipeline> joined(Stream<ViewPipeline> pipelines) {
        Map<Table, List<Branch>> branches = new LinkedHashMap<>();
        pipelines.forEach(each -> branches.computeIfAbsent(each.table(), unused -> new ArrayList<>())
                .addAll(each.branches()));
        return branches.entrySet().stream()
                .map(each -> new ViewPipeline(each.getKey(), each.getValue()))
                .toList();
    }

    Optional<KafkaTable> kafka(ViewPipeline input) {
        return KafkaStorage.among(Stream.of(input.table())).findAny().map(table -> KafkaStorage.table(table, context));
    }

    /** Nothing is added to the inputs while the locks of these ids are closed to writers. */
    Set<UUID> inputIds() {
        return inputs.stream()
                .map(input -> kafka(input)
                        .map(KafkaTable::lockId)
                        .orElse(input.table().id()))
                .collect(Collectors.toSet());
    }

    Set<UUID> targetIds() {
        return targets.stream().map(Table::id).collect(Collectors.toSet());
    }

    /** The progress of a replay that has yet to begin. It tells other nodes whether they could take the replay over. */
    ReplayProgress queued() {
        return ReplayProgress.queued(0, inputIds(), targetIds());
    }

    /** Differs if the replay would compute other rows, or write them in another form. */
    String definitions() {
        return ContentDigests.of(inputs.stream()
                .flatMap(input -> Stream.concat(input.tables(), input.views()))
                .map(each -> each.id() + " " + each.schemas().version()
                        + DefinitionPrinter.print(each.name(), each.definition(), PrintStyle.ONE_LINE))
                .collect(Collectors.joining("\n", table.id().toString(), "")));
    }

    boolean isCurrentIn(Snapshot latest, Replay replay) {
        try {
            return latest.catalog().equals(context.catalog())
                    || of(replay, context.over(latest)).definitions().equals(definitions());
        } catch (PenstockException e) {
            return false;
        }
    }
}

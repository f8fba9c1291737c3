package dev.penstock.internal.ingest.consume;

import static dev.penstock.spi.ErrorCode.ABORTED;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.write.ViewPipeline;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps a new Kafka table from reading until its views have been unchanged for a while. A script creates views one by
 * one, and the first would otherwise take the topic's backlog from the others. The delay is over for good once the
 * store has the table's {@link StoreKey#started} entry.
 */
public final class StartDelay {
    private static final Duration LENGTH = Duration.ofSeconds(3);

    private final Table table;
    private final Countdown countdown;

    /** The views that the table's rows flow through, on all nodes. */
    private Set<Table> views = Set.of();

    StartDelay(Table table, InstantSource clock) {
        this.table = table;
        this.countdown = new Countdown(clock);
    }

    /** Called after DDL on any node. */
    void follow(ViewPipeline pipeline, Snapshot snapshot) {
        if (!hasStarted(table, snapshot)) {
            Set<Table> now = viewsEverywhere(pipeline, snapshot).collect(Collectors.toSet());
            if (!now.equals(views)) {
                views = now;
                countdown.start(LENGTH);
            }
        }
    }

    boolean isPending(ViewPipeline pipeline, Snapshot snapshot) {
        return !hasStarted(table, snapshot) && (!countdown.isOver() || isAboutToGetView(pipeline, snapshot));
    }

    String explanation() {
        return ("Reading begins once the table's views have been unchanged for %d s, so that all of them get the same"
                        + " messages. To begin now, use SYSTEM START %s")
                .formatted(LENGTH.toSeconds(), table.name());
    }

    public static boolean hasStarted(Table table, Snapshot snapshot) {
        return snapshot.get(StoreKey.started(table.id())).isPresent();
    }

    /** Part of each commit of a block. A node that was frozen may learn only here that it lacks a view. */
    static void endWithCommit(ViewPipeline pipeline, Transaction transaction) {
        if (!hasStarted(pipeline.table(), transaction.snapshot())) {
            if (isAboutToGetView(pipeline, transaction.snapshot())) {
                throw new PenstockException(ABORTED, "A node has yet to create a view that was given ON CLUSTER");
            }
            transaction.put(StoreKey.started(pipeline.table().id()), true);
        }
    }

    /** Ends the delay on each node whose table of that name has views of the same names as this node's. */
    public static void endEverywhere(TableName name, QueryContext context) {
        if (!delayed(name, context.over(context.transactions().latest())).isEmpty()) {
            // An ordinary commit would also conclude a statement that was given ON CLUSTER, which has yet to wait.
            context.transactions()
                    .commitAs(
                            context.snapshot().hostId(),
                            transaction -> delayed(name, context.over(transaction.snapshot()))
                                    .forEach(table -> transaction.put(StoreKey.started(table.id()), true)));
        }
    }

    private static List<Table> delayed(TableName name, QueryContext context) {
        Snapshot snapshot = context.snapshot();
        Set<TableName> own = downstreamViews(name, snapshot, context);
        return snapshot.hosts().stream()
                .map(host -> snapshot.as(host.id()))
                .filter(theirs ->
                        !own.isEmpty() && downstreamViews(name, theirs, context).equals(own))
                .flatMap(theirs -> theirs.catalog().find(name).stream())
                .filter(table ->
                        context.storages().has(table, Storage.Feature.STREAMING) && !hasStarted(table, snapshot))
                .toList();
    }

    /** Empty if the table is missing, or cannot read because a view's target is. */
    private static Set<TableName> downstreamViews(TableName name, Snapshot snapshot, QueryContext context) {
        try {
            return viewNames(ViewPipeline.of(snapshot.catalog().table(name), context.asOtherNode(snapshot)));
        } catch (PenstockException e) {
            return Set.of();
        }
    }

    /** Whether a node that the rows reach lacks a view that another has, while it is behind with statements ON CLUSTER. */
    private static boolean isAboutToGetView(ViewPipeline pipeline, Snapshot snapshot) {
        return pipeline.withAllBelow().anyMatch(below -> {
            Set<TableName> own = viewNames(below);
            return snapshot.tasks().stream()
                            .anyMatch(task -> task.awaits(below.seenIn(snapshot).hostId()))
                    && viewsEverywhere(below, snapshot).anyMatch(view -> !own.contains(view.name()));
        });
    }

    private static Set<TableName> viewNames(ViewPipeline pipeline) {
        return pipeline.views().map(Table::name).collect(Collectors.toSet());
    }

    private static Stream<Table> viewsEverywhere(ViewPipeline pipeline, Snapshot snapshot) {
        Set<TableName> sources = pipeline.tables().map(Table::name).collect(Collectors.toSet());
        return snapshot.tablesEverywhere()
                .filter(view -> !view.detached()
                        && view.source().filter(sources::contains).isPresent());
    }
}

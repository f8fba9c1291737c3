package dev.penstock.internal.command.replay;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.define.DdlCommands;
import dev.penstock.internal.command.define.ViewBuilder;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.TableLineage;
import dev.penstock.internal.meta.commit.LineageRecorder;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.write.Deduplication;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.Host;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The commits that end a replay: each either makes all that it has written visible, or leaves nothing of it. */
record ReplayEndCommits(Replay replay, Transaction transaction, QueryContext context) {
    void publish(ReplayPlan plan) {
        LineageRecorder lineage = new LineageRecorder(transaction);
        for (Table table : plan.targets()) {
            TableLineage before = TableLineage.of(table.id(), transaction.snapshot());
            if (replay.kind() == Replay.Kind.POPULATE) {
                transaction.put(StoreKey.tableLineage(table.id()), new TableLineage(before.lostRows(), true));
            } else {
                String only = table.equals(plan.table()) ? replay.partition() : null;
                removeRows(table, partition -> only == null || only.equals(partition));
                transaction.put(
                        StoreKey.tableLineage(table.id()),
                        new TableLineage(before.lostRows() && only != null, before.populated()));
            }
            lineage.publishReplayed(table.id());
        }
        forEachView(view -> {
            transaction.put(view.withStopped(false));
            transaction.put(StoreKey.started(view.id()), true);
            ViewBuilder.requireNoLoop(view, transaction.snapshot().catalog());
            DdlCommands.recordReaders(transaction);
        });
        end(null, "");
    }

    private void removeRows(Table table, Predicate<String> partitions) {
        for (Part part : transaction.snapshot().parts(table)) {
            if (partitions.test(part.partition().id())) {
                new LineageRecorder(transaction).remove(part);
                // Its rows are back, so it is no gap even if no replica has its file.
                transaction.remove(StoreKey.underReplicated(part.file()));
            }
        }
        if (replay.forced()) {
            // The rows of INSERTs are gone, so the same rows must be taken if they are sent again.
            Deduplication.forget(table, token -> partitions.test(token.partition()), transaction);
        }
    }

    void publishRepair(NewPart merged) {
        LostPartRepair.of(replay, transaction.snapshot())
                .replaceLost(merged, transaction, context.clock().instant());
        end(null, "");
    }

    void discard(ErrorCode code, String error) {
        LostPartRepair.giveUp(replay.lostParts(), transaction);
        forEachView(view -> DdlCommands.drop(view, transaction, context.storages()));
        discardKeepingViews(code, error);
    }

    void discardKeepingViews(ErrorCode code, String error) {
        replay.progress().attempt().heldTargets().forEach(new LineageRecorder(transaction)::discardReplayed);
        end(code, error);
    }

    private void end(@Nullable ErrorCode code, String error) {
        transaction.put(
                replay.key(), replay.with(new Replay.Status(context.clock().millis(), code, error)));
    }

    /** The view on each node that waits for this replay, as opposed to one that has a replay of its own. */
    private void forEachView(Consumer<Table> change) {
        Snapshot before = transaction.snapshot();
        for (Host host : replay.kind() == Replay.Kind.POPULATE ? before.hosts() : List.<Host>of()) {
            Snapshot theirs = before.as(host.id());
            theirs.catalog()
                    .tableEvenIfDetached(replay.table())
                    .filter(view -> view.isPopulating() && (host.id().equals(replay.host()) || !hasOtherReplay(theirs)))
                    .ifPresent(view -> transaction.as(host.id(), () -> change.accept(view)));
        }
    }

    private boolean hasOtherReplay(Snapshot theirs) {
        List<Replay> alike = Replay.running(theirs)
                .filter(other -> other.table().equals(replay.table()))
                .toList();
        if (alike.size() == 1) {
            return false;
        }
        try {
            UUID own = ReplayCommands.sharedId(ReplayPlan.of(replay, context.asOtherNode(theirs)), replay.task());
            return !own.equals(replay.id());
        } catch (PenstockException e) {
            return true;
        }
    }
}

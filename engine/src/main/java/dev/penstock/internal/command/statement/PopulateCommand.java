package dev.penstock.internal.command.statement;

import static dev.penstock.spi.ErrorCode.QUERY_NOT_ALLOWED;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.define.CreateCommand;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.table.input.DistributedInput;
import dev.penstock.internal.table.lock.TableLocks;
import dev.penstock.internal.table.query.PlanDependencies;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.scan.PartsInput;
import dev.penstock.internal.table.write.MaterializedViews;
import dev.penstock.internal.table.write.ViewPipeline;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * A view with POPULATE. It takes the rows that its source stores, and the commit that creates it checks that those are all.
 * Every later commit brings it its own rows: a stream's is rejected and reads its block again, and an INSERT runs the view
 * over the parts that it has written.
 */
final class PopulateCommand {
    private final CreateCommand creation;
    private final QueryContext context;
    private final Table inner;
    private final Table view;

    /** From the view's source to the table that stores its rows. */
    private final List<Table> chain;

    private final Table storage;

    PopulateCommand(CreateCommand creation, QueryContext context) {
        this.creation = creation;
        this.context = context;
        this.inner = creation.tables().get(0);
        this.view = creation.tables().get(1);
        this.chain =
                context.storages().chain(context.catalog().table(view.source().orElseThrow()), context.snapshot());
        this.storage = chain.get(chain.size() - 1);
    }

    void run() {
        if (chain.stream()
                .anyMatch(table ->
                        !context.storages().shards(table, context.snapshot()).isEmpty())) {
            throw PenstockException.unsupported("POPULATE from a Distributed table over several shards");
        }
        if (context.storages().has(storage, Storage.Feature.STREAMING)) {
            throw PenstockException.unsupported(
                    "POPULATE from a Distributed table over a " + storage.engineName() + " table");
        }
        if (!(storage.definition() instanceof TableDefinition)) {
            throw PenstockException.unsupported("POPULATE from a Distributed table over a " + storage.engineName());
        }
        if (context.storages().has(storage, Storage.Feature.PROXY)) {
            throw PenstockException.unsupported("POPULATE from a " + storage.engineName() + " table");
        }
        if (!isFedByAReplica(context.snapshot())) {
            fill();
        } else if (context.transactions().ddlTask().isPresent()) {
            context.transactions().commitOrFail(creation::addTo);
        } else {
            throw new PenstockException(
                    QUERY_NOT_ALLOWED,
                    "Another replica of %s already takes the rows of %s, so POPULATE would repeat them. Leave that word out, or create the view with ON CLUSTER"
                            .formatted(view.name(), storage.name()));
        }
    }

    private boolean isFedByAReplica(Snapshot snapshot) {
        return snapshot.hosts(inner.id()).stream()
                .filter(host -> !host.id().equals(snapshot.hostId()))
                .flatMap(host -> snapshot.tablesOf(host).stream())
                .anyMatch(table -> context.storages()
                        .storageId(table)
                        .equals(context.storages().storageId(storage)));
    }

    private void fill() {
        try (TableLocks.TableLock lock =
                        context.transactions().lock(Set.of(context.storages().storageId(storage)));
                InsertCommand insertion =
                        new InsertCommand(new ViewPipeline(inner, List.of()), inner, List.of(), context)) {
            Predicate<Snapshot> hasTakenAll = context.storages()
                    .rowEntries(storage)
                    .map(rows -> takeKeyedRows(rows, lock, insertion))
                    .orElseGet(() -> takeParts(lock, insertion));
            insertion.commitWith(transaction -> {
                requireSameSource(transaction.snapshot());
                // Other nodes stop honouring the hold of one that seems dead, so only this check makes sure.
                if (!hasTakenAll.test(transaction.snapshot()) || isFedByAReplica(transaction.snapshot())) {
                    throw Committer.changedMeanwhile();
                }
                creation.addOrFail(transaction);
            });
        }
    }

    private Predicate<Snapshot> takeParts(TableLocks.TableLock lock, InsertCommand insertion) {
        Set<UUID> taken = new HashSet<>();
        lock.catchUp(() -> context.transactions().latest().parts(storage), parts -> {
            requireSameSource(context.transactions().latest());
            take(() -> new PartsInput(storage, parts, context), insertion);
            parts.forEach(part -> taken.add(part.id()));
        });
        return latest -> latest.parts(storage).stream()
                .map(Part::id)
                .collect(Collectors.toSet())
                .equals(taken);
    }

    /** A write replaces a row without a trace, so writers wait from the start. The rows are in memory, so not for long. */
    private Predicate<Snapshot> takeKeyedRows(
            StoreKey<String> rows, TableLocks.TableLock lock, InsertCommand insertion) {
        lock.closeToWriters();
        Snapshot read = context.transactions().latest();
        if (!read.below(rows).isEmpty()) {
            take(() -> context.storages().of(storage.engine()).read(storage, false, context.over(read)), insertion);
        }
        return latest -> latest.below(rows).equals(read.below(rows));
    }

    private void take(Supplier<TableInput> rows, InsertCommand insertion) {
        insertion
                .rows()
                .addRows(MaterializedViews.plan(
                        view, inner, () -> DistributedInput.of(chain, rows.get()), context, new PlanDependencies()));
    }

    private void requireSameSource(Snapshot latest) {
        if (chain.stream().map(StoreKey::of).anyMatch(key -> context.snapshot().version(key) != latest.version(key))) {
            throw Committer.changedMeanwhile();
        }
    }
}

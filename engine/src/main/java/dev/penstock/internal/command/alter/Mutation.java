package dev.penstock.internal.command.alter;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.command.define.BackedUpPosition;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.SchemaHistory;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.TableReplicas;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.LineageRecorder;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.Alteration.ModifyColumn;
import dev.penstock.internal.sql.syntax.Alteration.ModifyTtl;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.lock.TableLocks;
import dev.penstock.internal.table.merge.PartRows;
import dev.penstock.internal.table.merge.RowEdit;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.write.PartWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * One ALTER of a table's definition or of its rows. Parts are rewritten outside any commit, and one commit then swaps
 * them and the definition together. A rewritten part keeps its range of blocks, so later rows stay later.
 */
final class Mutation {
    private record Step(Predicate<Part> parts, RowEdit edit) {}

    private final Table before;
    private final Table after;
    private final boolean redefines;
    private final boolean converts;
    /** The schema versions that no part may have afterwards. */
    private final Set<Integer> outdated;

    private final QueryContext context;
    private final IndexChanges indexChanges;
    private final ProjectionChanges projectionChanges;
    private final List<Step> steps = new ArrayList<>();
    private final Map<Part, NewPart> replacements = new LinkedHashMap<>();

    /** The definition changes first, and the commands on rows then follow in their order. */
    Mutation(Table table, List<Alteration> commands, QueryContext context) {
        DefinitionChange redefinition = new DefinitionChange(table, commands, context);
        this.before = table;
        this.redefines = commands.stream().anyMatch(Alteration.DefinitionCommand.class::isInstance);
        this.after = redefines ? redefinition.build() : table;
        this.converts = redefinition.converts(after);
        this.outdated = redefinition.outdatedVersions(after);
        this.context = context;
        this.indexChanges = new IndexChanges(after, context);
        this.projectionChanges = new ProjectionChanges(after, context);
        if (context.snapshot().detachedParts(table).stream().anyMatch(this::isOutdated)) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "This ALTER rewrites the parts of " + table.name()
                            + ", which has detached parts. Attach or drop them first");
        }
        for (Alteration command : commands) {
            if (command instanceof Alteration.ChangeIndex change) {
                indexChanges.add(change);
            } else if (command instanceof Alteration.ChangeProjection change) {
                projectionChanges.add(change);
            } else if (command instanceof Alteration.MutationCommand rows) {
                MergeTree tree = context.storages()
                        .mergeTree(after)
                        .orElseThrow(() ->
                                PenstockException.unsupported("Changing the rows of engine " + table.engineName()));
                steps.add(new Step(
                        PartitionFilter.of(rows.parts(), after, context), new RowEditPlanner(tree, context).of(rows)));
            } else if (setsTtl(command) && context.settings().get(QuerySettings.MATERIALIZE_TTL)) {
                steps.add(new Step(
                        part -> true,
                        new RowEditPlanner(context.storages().mergeTree(after).orElseThrow(), context)
                                .materializeTtl()));
            }
        }
        // A mistake is refused even where there is no part to find it on.
        steps.forEach(step -> step.edit().apply(PartRows.of(after, List.of(), context)));
    }

    /** Returns how many rows the table has lost. */
    long run(TableLocks.TableLock lock) {

        try (UncommittedParts files = new UncommittedParts(context)) {
            if (!outdated.isEmpty()) {
                catchUp(List.of(this), lock, files);
            } else if (!steps.isEmpty() || !indexChanges.isEmpty() || !projectionChanges.isEmpty()) {
                lock.awaitMerges();
                rewrite(latestParts(), files);
            }
            files.commit(this::swap);
        }
        return replacements.entrySet().stream()
                .mapToLong(entry -> entry.getKey().rowCount() - entry.getValue().rowCount())
                .sum();
    }

    /**
     * Does the rewriting of those mutations that leave no part of some schema version, for one commit of them all. If there is
     * one, writers wait from the end of this call until the lock is closed.
     */
    static void catchUp(List<Mutation> mutations, TableLocks.TableLock lock, UncommittedParts files) {
        List<Mutation> rewriting =
                mutations.stream().filter(each -> !each.outdated.isEmpty()).toList();
        if (!rewriting.isEmpty()) {
            lock.catchUp(
                    () -> rewriting.stream()
                            .flatMap(each -> each.latestParts().stream())
                            .toList(),
                    parts -> rewriting.forEach(each -> each.rewrite(
                            parts.stream()
                                    .filter(part -> part.table().equals(each.before.id()))
                                    .toList(),
                            files)));
        }
    }

    private List<Part> latestParts() {
        return context.transactions().latest().parts(before);
    }

    private boolean isOutdated(Part part) {
        return outdated.contains(part.schemaVersion());
    }

    private static boolean setsTtl(Alteration command) {
        return (command instanceof ModifyTtl ttl && !ttl.rules().isEmpty())
                || (command instanceof ModifyColumn modify && modify.column().ttl() != null);
    }

    private void rewrite(List<Part> parts, UncommittedParts files) {
        for (Part part : parts) {
            List<RowEdit> edits = steps.stream()
                    .filter(step -> step.parts().test(part))
                    .map(Step::edit)
                    .toList();
            PartRows stored = PartRows.of(after, List.of(part), context);
            Optional<Table> reindexed = indexChanges.tableFor(part);
            if (isOutdated(part)
                    || reindexed.isPresent()
                    || projectionChanges.affects(part)
                    || edits.stream()
                            .anyMatch(edit -> context.hasRows(
                                    stored.only(edit.affects(stored)).relation()))) {
                PartRows rows = stored;
                for (RowEdit edit : edits) {
                    rows = edit.apply(rows);
                }
                PartWriter writer = new PartWriter(
                        context.storages()
                                .mergeTree(projectionChanges.withoutCleared(reindexed.orElse(after), part))
                                .orElseThrow(),
                        context);
                writer.madeFrom(List.of(part));
                replacements.put(part, files.add(writer.rewrite(rows, part.partition())));
            }
        }
    }

    /** The whole change, once the parts have been rewritten. */
    void swap(Transaction transaction) {
        StoreKey<TableReplicas> key = StoreKey.of(before);
        Snapshot latest = transaction.snapshot();
        if (latest.version(key) != context.snapshot().version(key)
                || !latest.parts(before).stream().filter(this::isOutdated).allMatch(replacements::containsKey)) {
            throw Committer.changedMeanwhile();
        }
        replacements.forEach((part, file) -> replace(part, file, transaction));
        if (redefines) {
            redefine(transaction);
        } else {
            transaction.check(key, latest.version(key));
        }
    }

    /** The change of the definition alone. A commit needs {@link #swap}. */
    void redefine(Transaction transaction) {
        SchemaHistory schemas = after.schemas()
                .without(outdated)
                .retainingVersionsOf(transaction.snapshot().partsEvenIfDetached(after));
        transaction.put(after.withSchemas(schemas).withModified(context.now()));
        BackedUpPosition.followGroup(before, context, transaction);
    }

    private void replace(Part part, NewPart file, Transaction transaction) {
        // A merged part is known to be collapsed, and a changed one no longer is.
        Optional<Part> successor = Optional.of(file.asPart(
                        part.firstBlock(), part.lastBlock(), 0, context.clock().instant()))
                .filter(rewritten -> rewritten.rowCount() > 0);
        if (steps.isEmpty() && !converts) {
            // A SELECT sees the same rows as before, so a rebuild would undo nothing.
            new LineageRecorder(transaction).merge(List.of(part), successor);
        } else {
            transaction.remove(part);
            successor.ifPresent(transaction::add);
        }
    }
}

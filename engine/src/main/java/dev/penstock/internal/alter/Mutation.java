package dev.penstock.internal.alter;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Part;
import dev.penstock.internal.catalog.Replicas;
import dev.penstock.internal.catalog.Schemas;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.commit.Committer;
import dev.penstock.internal.commit.Reservations;
import dev.penstock.internal.commit.Transaction;
import dev.penstock.internal.define.RestoredPositions;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.merge.Edit;
import dev.penstock.internal.merge.PartRows;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.replica.NewPart;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.syntax.Alteration;
import dev.penstock.internal.syntax.Alteration.ModifyColumn;
import dev.penstock.internal.syntax.Alteration.ModifyTtl;
import dev.penstock.internal.table.MergeTree;
import dev.penstock.internal.write.PartWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * One ALTER of a table's definition or of its rows. Parts are rewritten outside any commit, and one commit then swaps
 * them and the definition together. A rewritten part keeps its range of blocks, so later rows stay later.
 */
final class Mutation {
    private record Step(Predicate<Part> parts, Edit edit) {}

    private final Table before;
    private final Table after;
    private final boolean redefines;
    private final boolean converts;
    private final QueryContext context;
    private final List<Step> steps = new ArrayList<>();
    private final Map<Part, NewPart> replacements = new LinkedHashMap<>();

    /** The definition changes first, and the commands on rows then follow in their order. */
    Mutation(Table table, List<Alteration> commands, QueryContext context) {
        Redefinition redefinition = new Redefinition(table, commands, context);
        this.before = table;
        this.redefines = commands.stream().anyMatch(Alteration.OfDefinition.class::isInstance);
        this.after = redefines ? redefinition.build() : table;
        this.converts = redefinition.converts(after);
        this.context = context;
        if (converts && !context.snapshot().detachedParts(table).isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "A type cannot change while " + table.name() + " has detached parts. Attach or drop them first");
        }
        for (Alteration command : commands) {
            if (command instanceof Alteration.OfRows rows) {
                MergeTree tree = MergeTree.of(after)
                        .orElseThrow(() ->
                                PenstockException.unsupported("Changing the rows of engine " + table.engineName()));
                steps.add(new Step(PartChoice.of(rows.parts(), after, context), new Edits(tree, context).of(rows)));
            } else if (setsTtl(command) && context.settings().get(QuerySettings.MATERIALIZE_TTL)) {
                steps.add(
                        new Step(part -> true, new Edits(MergeTree.of(after).orElseThrow(), context).materializeTtl()));
            }
        }
        // A mistake is refused even where there is no part to find it on.
        steps.forEach(step -> step.edit().apply(PartRows.of(after, List.of(), context)));
    }

    void run(Reservations.Hold lock) {

        try (NewFiles files = new NewFiles(context)) {
            if (converts) {
                lock.catchUp(() -> context.transactions().latest().parts(before), parts -> rewrite(parts, files));
            } else if (!steps.isEmpty()) {
                lock.awaitMerges();
                rewrite(context.transactions().latest().parts(before), files);
            }
            files.commit(this::swap);
        }
    }

    private static boolean setsTtl(Alteration command) {
        return (command instanceof ModifyTtl ttl && !ttl.rules().isEmpty())
                || (command instanceof ModifyColumn modify && modify.column().ttl() != null);
    }

    private void rewrite(List<Part> parts, NewFiles files) {
        for (Part part : parts) {
            List<Edit> edits = steps.stream()
                    .filter(step -> step.parts().test(part))
                    .map(Step::edit)
                    .toList();
            PartRows stored = PartRows.of(after, List.of(part), context);
            if (converts
                    || edits.stream()
                            .anyMatch(edit -> context.hasRows(
                                    stored.only(edit.affects(stored)).relation()))) {
                PartRows rows = stored;
                for (Edit edit : edits) {
                    rows = edit.apply(rows);
                }
                replacements.put(
                        part,
                        files.add(new PartWriter(MergeTree.of(after).orElseThrow(), context)
                                .rewrite(rows, part.partition())));
            }
        }
    }

    private void swap(Transaction transaction) {
        Key<Replicas> key = Key.of(before);
        Snapshot latest = transaction.snapshot();
        if (latest.version(key) != context.snapshot().version(key)
                || (converts && !replacements.keySet().containsAll(latest.parts(before)))) {
            throw Committer.changedMeanwhile();
        }
        replacements.forEach((part, file) -> {
            transaction.remove(part);
            if (file.rowCount() > 0) {
                // A merged part is known to be collapsed, and a changed one no longer is.
                transaction.add(file.asPart(
                        part.firstBlock(), part.lastBlock(), 0, context.clock().instant()));
            }
        });
        if (redefines) {
            Schemas schemas = converts
                    ? after.schemas().withoutEarlier()
                    : after.schemas().keeping(transaction.snapshot().partsEvenIfDetached(after));
            transaction.put(after.withSchemas(schemas).withModified(context.now()));
            RestoredPositions.followGroup(before, context, transaction);
        } else {
            transaction.check(key, latest.version(key));
        }
    }
}

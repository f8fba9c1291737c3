package dev.penstock.internal.command.alter;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.INCOMPATIBLE_COLUMNS;
import static dev.penstock.spi.ErrorCode.NO_SUCH_DATA_PART;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.Alteration.PartAction;
import dev.penstock.internal.sql.syntax.Alteration.PartitionCommand;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.table.lock.TableLocks;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.scan.PartsInput;
import dev.penstock.internal.table.write.Deduplication;
import dev.penstock.internal.table.write.PartWriter;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Drops, detaches and attaches parts, and copies them between tables. Rows that arrive this way reach no view. */
record PartitionCommands(Table table, Set<UUID> held, UncommittedParts files, QueryContext context) {

    void run(List<PartitionCommand> commands, TableLocks.TableLock lock) {
        boolean copies = commands.stream().anyMatch(command -> command.other() != null);
        if (copies && commands.size() > 1) {
            throw PenstockException.unsupported("An ALTER that copies a partition and has further commands");
        }
        // Only a copy must wait. For the rest, a merge whose inputs are gone is rejected.
        if (copies) {
            lock.awaitMerges();
        }
        List<Consumer<Transaction>> changes =
                commands.stream().map(this::prepare).toList();
        files.commit(transaction -> {
            held.stream()
                    .map(StoreKey.TABLES::child)
                    .forEach(key -> transaction.check(key, context.snapshot().version(key)));
            changes.forEach(change -> change.accept(transaction));
        });
    }

    private Consumer<Transaction> prepare(PartitionCommand command) {
        Predicate<Part> chosen = PartitionFilter.of(command.parts(), table, context);
        if (command.other() != null) {
            return copy(command, context.table(command.other()), chosen);
        }
        PartAction action = command.action();
        return transaction -> {
            Snapshot snapshot = transaction.snapshot();
            boolean ofDetached = action == PartAction.ATTACH || action == PartAction.DROP_DETACHED;
            List<Part> parts =
                    choose(command.parts(), ofDetached ? snapshot.detachedParts(table) : snapshot.parts(table), chosen);
            switch (action) {
                case ATTACH -> parts.forEach(transaction::attach);
                case DROP_DETACHED -> parts.forEach(transaction::removeDetached);
                case DETACH -> takeOut(command, parts, transaction::detach, transaction);
                default -> takeOut(command, parts, transaction::remove, transaction);
            }
        };
    }

    private Consumer<Transaction> copy(PartitionCommand command, Table other, Predicate<Part> chosen) {
        boolean moves = command.action() == PartAction.MOVE;
        Table source = moves ? table : other;
        Table destination = moves ? other : table;
        requireAlike(other);
        List<Part> parts =
                choose(command.parts(), context.transactions().latest().parts(source), chosen);
        if (command.action() == PartAction.REPLACE && parts.isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS, source.name() + " has no rows in this partition. Use DROP PARTITION to empty it");
        }
        PartWriter writer =
                new PartWriter(context.storages().mergeTree(destination).orElseThrow(), context);
        List<NewPart> copies = parts.stream()
                .map(part ->
                        files.add(writer.rewrite(new PartsInput(source, List.of(part), context), part.partition())))
                .toList();
        return transaction -> {
            if (command.action() != PartAction.ATTACH_FROM) {
                List<Part> leaving = moves
                        ? parts
                        : transaction.snapshot().parts(table).stream()
                                .filter(chosen)
                                .toList();
                takeOut(command, leaving, transaction::remove, transaction);
            }
            for (NewPart copy : copies) {
                long block = transaction.nextBlock(destination.id());
                transaction.add(copy.asPart(block, block, 0, context.clock().instant()));
            }
        };
    }

    private void takeOut(PartitionCommand command, List<Part> parts, Consumer<Part> action, Transaction transaction) {
        parts.forEach(action);
        boolean discards = command.action() == PartAction.DROP || command.action() == PartAction.REPLACE;
        if (discards && !(command.parts() instanceof Alteration.Parts.Named)) {
            // These rows go on purpose, so they are no gap even if no replica can supply them just now.
            parts.forEach(part -> transaction.remove(StoreKey.underReplicated(part.file())));
        }
        Predicate<String> whole = PartitionFilter.partitions(command.parts(), table, context);
        Deduplication.forget(
                table,
                token -> whole.test(token.partition())
                        || parts.stream()
                                .anyMatch(part -> part.partition().id().equals(token.partition())
                                        && part.firstBlock() <= token.block()
                                        && token.block() <= part.lastBlock()),
                transaction);
    }

    static List<Part> choose(Alteration.Parts named, List<Part> parts, Predicate<Part> chosen) {
        List<Part> found = parts.stream().filter(chosen).toList();
        if (found.isEmpty() && named instanceof Alteration.Parts.Named part) {
            throw new PenstockException(
                    NO_SUCH_DATA_PART,
                    "There is no part " + SqlQuoting.string(part.name()) + ". A merge may have replaced it");
        }
        return found;
    }

    private void requireAlike(Table other) {
        if (!held.contains(other.id())) {
            throw Committer.changedMeanwhile();
        }
        if (other.id().equals(table.id()) || !keys(table).equals(keys(other))) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "Partitions move only between two tables with the same ORDER BY and PARTITION BY");
        }
        if (!Set.copyOf(table.storedFields()).equals(Set.copyOf(other.storedFields()))) {
            throw new PenstockException(
                    INCOMPATIBLE_COLUMNS, table.name() + " and " + other.name() + " have different columns");
        }
    }

    private List<String> keys(Table table) {
        EngineClause clause = context.storages()
                .mergeTree(table)
                .orElseThrow(() -> PenstockException.unsupported("A partition of engine " + table.engineName()))
                .clause();
        return List.of(
                ExpressionPrinter.oneLine(clause.partitionKey()), ExpressionPrinter.oneLine(clause.sortingKey()));
    }
}

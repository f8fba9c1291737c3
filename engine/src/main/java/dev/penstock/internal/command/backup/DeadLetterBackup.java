package dev.penstock.internal.command.backup;

import static dev.penstock.internal.ingest.deadletter.DeadLetterReplay.isFrom;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.command.alter.UncommittedParts;
import dev.penstock.internal.ingest.deadletter.DeadLetterReplay;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.table.definition.BuiltInTable;
import dev.penstock.internal.table.merge.PartRows;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.write.PartWriter;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One database's share of {@code system.dead_letter_queue}. */
final class DeadLetterBackup {
    private final QueryContext context;

    private final Table queue;

    DeadLetterBackup(QueryContext context) {
        this.context = context;

        this.queue = BuiltInTable.DEAD_LETTERS.in(context.snapshot());
    }

    /** A table's letters keep the name that it had at the time. */
    Optional<Part> save(String database, List<Table> tables, BackupFiles files) throws IOException {
        String own = "database = " + SqlQuoting.string(database) + " OR " + isFrom(tables.stream());
        List<Part> parts = holding(own);
        if (parts.isEmpty()) {
            return Optional.empty();
        }
        PartRows rows = PartRows.of(queue, parts, context);
        try (UncommittedParts temporary = new UncommittedParts(context)) {
            NewPart file = temporary.add(write(rows.only(term(own, rows)), parts.get(0)));
            Part part = file.asPart(0, 0, 0, context.now());
            try (InputStream input = Files.newInputStream(context.parts().location(part.file()))) {
                files.add(part, input);
            }
            return Optional.of(part);
        }
    }

    /**
     * Puts the saved letters in place of those that dropped tables of the same names have left: such a letter is in the
     * backup too, or its message will be read again. The queue must not merge until the commit.
     *
     * @param leftOut tables of the backup that are not restored, and whose letters therefore are not either
     * @param tables the restored Kafka tables, by the ids that they had
     * @return the queue's part in that commit
     */
    Consumer<Transaction> restore(
            @Nullable Part saved,
            List<Table> leftOut,
            String database,
            Map<UUID, Table> tables,
            BackupFiles files,
            UncommittedParts newFiles)
            throws IOException {
        List<NewPart> added = new ArrayList<>();
        if (saved != null) {
            try (UncommittedParts temporary = new UncommittedParts(context)) {
                Part copy = temporary
                        .add(files.copy(saved, queue.id(), context.parts()))
                        .asPart(0, 0, 0, context.now());
                PartRows rows = PartRows.of(queue, List.of(copy), context);
                rows = rows.without(term(isFrom(leftOut.stream()), rows));
                rows = rows.with(Map.of("database", Constant.of(database)), term("1", rows));
                for (Map.Entry<UUID, Table> table : tables.entrySet()) {
                    Term newId = term("toUUID('" + table.getValue().id() + "')", rows);
                    rows = rows.with(Map.of("table_uuid", newId), term("table_uuid = '" + table.getKey() + "'", rows));
                }
                added.add(newFiles.add(write(rows, copy)));
            }
        }
        String leftOver = "database = %s AND has([%s], table) AND NOT %s"
                .formatted(
                        SqlQuoting.string(database),
                        tables.values().stream()
                                .map(table -> SqlQuoting.string(table.name().table()))
                                .collect(joining(", ")),
                        isFrom(context.snapshot().tablesEverywhere()));
        List<Part> replaced = tables.isEmpty() ? List.of() : holding(leftOver);
        if (!replaced.isEmpty()) {
            PartRows rows = PartRows.of(queue, replaced, context);
            added.add(newFiles.add(write(rows.without(term(leftOver, rows)), replaced.get(0))));
        }
        return transaction -> {
            replaced.forEach(transaction::remove);
            added.stream().filter(file -> file.rowCount() > 0).forEach(file -> {
                long block = transaction.nextBlock(queue.id());
                transaction.add(file.asPart(block, block, 0, context.now()));
            });
        };
    }

    private List<Part> holding(String condition) {
        return DeadLetterReplay.partsHolding(rows -> term(condition, rows), context);
    }

    private Term term(String expression, PartRows rows) {
        return rows.resolve(Parser.expression(Bytes.of(expression), Map.of()), context);
    }

    private NewPart write(PartRows rows, Part model) {
        return new PartWriter(context.storages().mergeTree(queue).orElseThrow(), context)
                .rewrite(rows, model.partition());
    }
}

package dev.penstock.internal.consume;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.column.Column;
import dev.penstock.internal.column.Defaults;
import dev.penstock.internal.consume.MessageIndex.Fate;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.node.BlockInput;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.table.KafkaColumn;
import dev.penstock.internal.type.Field;
import dev.penstock.internal.write.Batch;
import dev.penstock.internal.write.Views;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A block that takes no more messages and is ready to commit. Any selection of its messages can be put through the
 * views. It counts against the memory budget until it is closed.
 */
final class SealedBlock implements AutoCloseable {
    private final Route route;
    private final Table table;
    private final MessageIndex index;
    private final BlockBudget budget;
    private final long budgetedBytes;
    private final Block block;
    private final int defaultsRow;
    private @Nullable Lookups lookups;

    /** Where any message has a remark, the block ends with one more row, of defaults. */
    SealedBlock(Route route, Block decoded, MessageIndex index, BlockBudget budget, long budgetedBytes) {
        this.route = route;
        this.table = route.pipeline().table();
        this.index = index;
        this.budget = budget;
        this.budgetedBytes = budgetedBytes;
        for (int i = 0; i < decoded.columns().size() && index.hasRemarks(); i++) {
            decoded.column(i).append(Defaults.of(table.storedFields().get(i).type()));
        }
        this.block = index.hasRemarks() ? new Block(decoded.columns(), decoded.rowCount() + 1) : decoded;
        this.defaultsRow = decoded.rowCount();
    }

    Route route() {
        return route;
    }

    MessageIndex index() {
        return index;
    }

    Block rows() {
        return block;
    }

    boolean isOfLargestSize() {
        return budgetedBytes >= BlockBudget.LARGEST_BLOCK_BYTES;
    }

    int[] allMessages() {
        return IntStream.range(0, index.size()).toArray();
    }

    /** Adds what the views make of the messages' rows. */
    void forward(int[] messages, Batch batch) {
        budget.inTurn(() -> {
            boolean whole = messages.length == index.size() && !index.hasRemarks();
            Block rows = whole
                    ? block
                    : block.take(Arrays.stream(messages).flatMap(this::rowsOf).toArray());
            if (rows.rowCount() > 0) {
                Map<String, Column> columns = columns(
                        rows, whole && rows.rowCount() == messages.length ? messages : messageOfEachRow(messages));
                batch.forward(
                        () -> new BlockInput(
                                table.columns(),
                                route.virtualColumns(),
                                rows.rowCount(),
                                name -> requireNonNull(columns.get(name))),
                        // Only the error of a single message is ever shown, so only that is worth diagnosing.
                        messages.length == 1 && Views.isWorthDiagnosing(rows));
            }
        });
    }

    private IntStream rowsOf(int message) {
        int first = index.givesDefaults(message) ? defaultsRow : index.firstRow(message);
        return IntStream.range(first, first + index.rowCount(message));
    }

    private int[] messageOfEachRow(int[] messages) {
        return Arrays.stream(messages)
                .flatMap(message -> rowsOf(message).map(row -> message))
                .toArray();
    }

    private Map<String, Column> columns(Block rows, int[] messageOfEachRow) {
        Map<String, Column> columns = new HashMap<>();
        List<Field> fields = table.storedFields();
        for (int i = 0; i < fields.size(); i++) {
            columns.put(fields.get(i).name(), rows.column(i));
        }
        for (KafkaColumn virtual : KafkaColumn.values()) {
            if (route.usedColumns().contains(virtual.field().name())) {
                columns.computeIfAbsent(
                        virtual.field().name(),
                        unused -> index.column(
                                virtual, messageOfEachRow, table.name().table()));
            }
        }
        return columns;
    }

    /** Finds the messages that fail alone, and marks them as dead. */
    void sift(int[] messages, QueryContext context) {
        route.requireIn(context.transactions().latest());
        try (Batch trial = Batch.rehearsal(route.pipeline(), context)) {
            forward(messages, trial);
            return;
        } catch (DataException e) {
            requireOwn(e, context);
            if (messages.length == 1) {
                condemn(messages[0], e);
                return;
            }
        }
        sift(Arrays.copyOfRange(messages, 0, messages.length / 2), context);
        sift(Arrays.copyOfRange(messages, messages.length / 2, messages.length), context);
    }

    /** Throws an outage if the error comes from a table that a view joins, rather than from the messages. */
    void requireOwn(DataException error, QueryContext context) {
        lookups = lookups == null ? new Lookups(route.pipeline(), context) : lookups;
        lookups.requireNoPartIn(error);
    }

    void condemn(int message, Throwable error) {
        index.remark(message, Fate.DEAD, OpenBlock.describe(error));
    }

    @Override
    public void close() {
        budget.resize(budgetedBytes, 0);
    }
}

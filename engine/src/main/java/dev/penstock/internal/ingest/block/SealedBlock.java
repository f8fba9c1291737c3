package dev.penstock.internal.ingest.block;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.ingest.block.MessageIndex.Handling;
import dev.penstock.internal.ingest.config.KafkaVirtualColumn;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.table.input.BlockInput;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.write.MaterializedViews;
import dev.penstock.internal.table.write.WriteBatch;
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
public final class SealedBlock implements AutoCloseable {
    private final VersionedPipeline pipeline;
    private final Table table;
    private final MessageIndex index;
    private final BlockBudget budget;
    private final long budgetedBytes;
    private final Block block;
    private final int defaultsRow;
    private @Nullable JoinedTablesCheck joinedTables;

    /** Where any message has an anomaly, the block ends with one more row, of defaults. */
    SealedBlock(VersionedPipeline pipeline, Block decoded, MessageIndex index, BlockBudget budget, long budgetedBytes) {
        this.pipeline = pipeline;
        this.table = pipeline.views().table();
        this.index = index;
        this.budget = budget;
        this.budgetedBytes = budgetedBytes;
        for (int i = 0; i < decoded.columns().size() && index.hasAnomalies(); i++) {
            decoded.column(i)
                    .append(DefaultValues.of(table.storedFields().get(i).type()));
        }
        this.block = index.hasAnomalies() ? new Block(decoded.columns(), decoded.rowCount() + 1) : decoded;
        this.defaultsRow = decoded.rowCount();
    }

    public VersionedPipeline pipeline() {
        return pipeline;
    }

    public MessageIndex index() {
        return index;
    }

    Block rows() {
        return block;
    }

    boolean isOfLargestSize() {
        return budgetedBytes >= BlockBudget.LARGEST_BLOCK_BYTES;
    }

    public int[] allMessages() {
        return IntStream.range(0, index.size()).toArray();
    }

    /** Adds what the views make of the messages' rows. */
    public void forward(int[] messages, WriteBatch batch) {
        budget.withViewPermit(() -> {
            boolean whole = messages.length == index.size() && !index.hasAnomalies();
            Block rows = whole
                    ? block
                    : block.take(Arrays.stream(messages).flatMap(this::rowsOf).toArray());
            if (rows.rowCount() > 0) {
                Map<String, Column> columns = columns(
                        rows, whole && rows.rowCount() == messages.length ? messages : messageOfEachRow(messages));
                batch.forward(
                        () -> new BlockInput(
                                table.columns(),
                                pipeline.virtualColumns(),
                                rows.rowCount(),
                                name -> requireNonNull(columns.get(name))),
                        // Only the error of a single message is ever shown, so only that is worth diagnosing.
                        messages.length == 1 && MaterializedViews.isWorthDiagnosing(rows));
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
        for (KafkaVirtualColumn virtual : KafkaVirtualColumn.values()) {
            if (pipeline.usedColumns().contains(virtual.field().name())) {
                columns.computeIfAbsent(
                        virtual.field().name(),
                        unused -> index.column(
                                virtual, messageOfEachRow, table.name().table()));
            }
        }
        return columns;
    }

    /** Finds the messages that fail alone, and marks them as dead. */
    public void markBadMessages(int[] messages, QueryContext context) {
        pipeline.requireCurrentIn(context.transactions().latest());
        try (WriteBatch trial = WriteBatch.rehearsal(pipeline.views(), context)) {
            forward(messages, trial);
            return;
        } catch (DataException e) {
            requireCausedByMessages(e, context);
            if (messages.length == 1) {
                markDead(messages[0], e);
                return;
            }
        }
        markBadMessages(Arrays.copyOfRange(messages, 0, messages.length / 2), context);
        markBadMessages(Arrays.copyOfRange(messages, messages.length / 2, messages.length), context);
    }

    /** Throws an outage if the error comes from a table that a view joins, rather than from the messages. */
    public void requireCausedByMessages(DataException error, QueryContext context) {
        joinedTables = joinedTables == null ? new JoinedTablesCheck(pipeline.views(), context) : joinedTables;
        joinedTables.requireNotTheCauseOf(error);
    }

    public void markDead(int message, Throwable error) {
        index.markAnomaly(message, Handling.DEAD, OpenBlock.describe(error));
    }

    @Override
    public void close() {
        budget.resize(budgetedBytes, 0);
    }
}

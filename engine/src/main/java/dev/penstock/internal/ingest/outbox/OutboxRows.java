package dev.penstock.internal.ingest.outbox;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.OutgoingMessage;
import dev.penstock.internal.meta.catalog.Outbox;
import dev.penstock.internal.parts.parquet.ParquetReader;
import dev.penstock.internal.sql.plan.BlockSource;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.table.definition.BuiltInTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts messages to rows of {@code system.kafka_outbox}, and back. */
public final class OutboxRows {
    /** The size of its messages that ends a batch. A transaction takes whole batches, until it has as much. */
    static final long BATCH_BYTES = MemoryBudget.OUTGOING_MESSAGES.bytes() / 4;

    private static final List<Field> FIELDS = BuiltInTable.OUTBOX.definition(new UUID(0, 0)).columns().stream()
            .map(ColumnDeclaration::field)
            .toList();
    private static final int KEY = 4;
    private static final int VALUE = 5;
    private static final int TIMESTAMP = 6;
    private static final int HEADER_NAMES = 7;
    private static final int HEADER_VALUES = 8;

    private OutboxRows() {}

    /** Hands over a block for each batch, in the order of the messages. */
    public static void forEachBatch(Outbox outbox, List<OutgoingMessage> messages, Consumer<Block> batches) {
        Bytes database = Bytes.of(outbox.table().name().requireDatabase());
        Bytes table = Bytes.of(outbox.table().name().table());
        for (Iterator<OutgoingMessage> rest = messages.iterator(); rest.hasNext(); ) {
            Bytes batch = Bytes.of(outbox.newBatchName());
            List<List<@Nullable Object>> rows = new ArrayList<>();
            long sizeBytes = 0;
            while (rest.hasNext() && sizeBytes < BATCH_BYTES) {
                OutgoingMessage message = rest.next();
                sizeBytes += message.sizeBytes();
                rows.add(Arrays.<@Nullable Object>asList(
                        database,
                        table,
                        batch,
                        (long) rows.size(),
                        message.key(),
                        message.value(),
                        message.timestampMillis(),
                        Lists.transform(message.headers(), header -> Bytes.of(header.name())),
                        Lists.transform(message.headers(), Message.Header::value)));
            }
            batches.accept(Block.ofRows(FIELDS, rows));
        }
    }

    static List<OutgoingMessage> read(Path batch) {
        List<OutgoingMessage> messages = new ArrayList<>();
        try (BlockSource source = ParquetReader.of(batch, FIELDS).orElseThrow()) {
            for (Optional<Block> block = source.next(); block.isPresent(); block = source.next()) {
                for (int row = 0; row < block.get().rowCount(); row++) {
                    messages.add(message(block.get(), row));
                }
            }
        }
        return messages;
    }

    private static OutgoingMessage message(Block block, int row) {
        List<?> names = (List<?>) requireNonNull(block.column(HEADER_NAMES).get(row));
        List<?> values = (List<?>) requireNonNull(block.column(HEADER_VALUES).get(row));
        return new OutgoingMessage(
                (Bytes) block.column(KEY).get(row),
                (Bytes) requireNonNull(block.column(VALUE).get(row)),
                (Long) block.column(TIMESTAMP).get(row),
                IntStream.range(0, names.size())
                        .mapToObj(i -> new Message.Header(names.get(i).toString(), (Bytes) values.get(i)))
                        .toList());
    }
}

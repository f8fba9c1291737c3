package dev.penstock.internal.ingest.outbox;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.OutgoingMessage;
import dev.penstock.internal.meta.catalog.Outbox;
import dev.penstock.internal.parts.parquet.ParquetReader;
import dev.penstock.internal.sql.plan.BlockSource;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.definition.BuiltInTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Converts messages to rows of {@code system.kafka_outbox}, and back. */
public final class OutboxRows {
    /** The size of its messages that ends a batch. A transaction takes whole batches, until it has as much. */
    static final long BATCH_BYTES = MemoryBudget.OUTGOING_MESSAGES.bytes() / 4;

    private static final List<Field> FIELDS = BuiltInTable.OUTBOX.definition(new UUID(0, 0)).columns().stream()
            .map(ColumnDeclaration::field)
            .toList();
    private static final int POSITION = 3;
    private static final int KEY = 4;
    private static final int VALUE = 5;
    private static final int TIMESTAMP = 6;
    private static final int HEADER_NAMES = 7;
    private static final int HEADER_VALUES = 8;

    private OutboxRows() {}

    /** Hands over a block for each batch, in the order of the messages. */
    public static void forEachBatch(Outbox outbox, List<OutgoingMessage> messages, Consumer<Block> batches) {
        TableName table = outbox.table().name();
        for (Iterator<OutgoingMessage> rest = messages.iterator(); rest.hasNext(); ) {
            List<OutgoingMessage> batch = new ArrayList<>();
            for (long sizeBytes = 0; rest.hasNext() && sizeBytes < BATCH_BYTES; ) {
                OutgoingMessage message = rest.next();
                sizeBytes += message.sizeBytes();
                batch.add(message);
            }
            batches.accept(block(List.of(table.requireDatabase(), table.table(), outbox.newBatchName()), batch));
        }
    }

    /** The labels are the values of the first columns, which are the same in all rows. */
    private static Block block(List<String> labels, List<OutgoingMessage> messages) {
        List<Column> columns = new ArrayList<>();
        for (String label : labels) {
            Bytes text = Bytes.of(label);
            BytesColumn column = BytesColumn.withCapacity(messages.size(), messages.size() * text.length());
            messages.forEach(unused -> column.append(text));
            columns.add(column);
        }
        FIELDS.stream().skip(labels.size()).forEach(field -> columns.add(Column.of(field.type())));
        ArrayColumn names = (ArrayColumn) columns.get(HEADER_NAMES);
        ArrayColumn values = (ArrayColumn) columns.get(HEADER_VALUES);
        LongColumn positions = (LongColumn) columns.get(POSITION);
        for (OutgoingMessage message : messages) {
            positions.add(positions.size());
            columns.get(KEY).append(message.key());
            columns.get(VALUE).append(message.value());
            columns.get(TIMESTAMP).append(message.timestampMillis());
            for (Message.Header header : message.headers()) {
                names.elements().append(Bytes.of(header.name()));
                values.elements().append(header.value());
            }
            names.endValue();
            values.endValue();
        }
        return new Block(columns, messages.size());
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
        return new OutgoingMessage(
                (Bytes) block.column(KEY).get(row),
                (Bytes) requireNonNull(block.column(VALUE).get(row)),
                (Long) block.column(TIMESTAMP).get(row),
                headers((ArrayColumn) block.column(HEADER_NAMES), (ArrayColumn) block.column(HEADER_VALUES), row));
    }

    private static List<Message.Header> headers(ArrayColumn names, ArrayColumn values, int row) {
        if (names.start(row) == names.end(row)) {
            return List.of();
        }
        return IntStream.range(names.start(row), names.end(row))
                .mapToObj(i -> new Message.Header(
                        ((BytesColumn) names.elements()).get(i).toString(), ((BytesColumn) values.elements()).get(i)))
                .toList();
    }
}

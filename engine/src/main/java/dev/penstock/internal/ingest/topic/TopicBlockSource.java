package dev.penstock.internal.ingest.topic;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.config.KafkaVirtualColumn;
import dev.penstock.internal.ingest.kafka.KafkaTopicReader;
import dev.penstock.internal.sql.plan.BlockSource;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;

/** Decodes ranges of partitions, one after another, a block at a time. */
final class TopicBlockSource implements BlockSource {
    /** The first block is small, so that a LIMIT ends the query early. They then double. */
    private static final int FIRST_BLOCK_ROWS = 1024;

    private static final int MAXIMUM_BLOCK_ROWS = 65_536;
    private static final long MAXIMUM_BLOCK_BYTES = 4L << 20;

    private final KafkaTopicReader reader;
    private final Iterator<Map.Entry<PartitionId, TopicMetadata.Range>> ranges;
    private final MessageFormat decoding;
    private final Decoder decoder;
    private final List<Field> wanted;
    private final String tableName;
    private PartitionId partition = new PartitionId("", 0);
    private Iterator<Message> messages = Collections.emptyIterator();
    private int blockRows = FIRST_BLOCK_ROWS;

    /** Of the wanted fields, those that are not decoded are among the virtual ones. This closes the reader. */
    TopicBlockSource(
            KafkaTopicReader reader,
            SortedMap<PartitionId, TopicMetadata.Range> ranges,
            MessageFormat decoding,
            List<Field> wanted,
            String tableName) {
        this.reader = reader;
        this.ranges = ranges.entrySet().iterator();
        this.decoding = decoding;
        this.decoder = decoding.decoder();
        this.wanted = wanted;
        this.tableName = tableName;
    }

    @Override
    public Optional<Block> next() {
        Map<KafkaVirtualColumn, Column> virtual = new EnumMap<>(KafkaVirtualColumn.class);
        for (KafkaVirtualColumn column : KafkaVirtualColumn.values()) {
            if (wanted.contains(column.field()) && !decoding.fields().contains(column.field())) {
                virtual.put(column, Column.of(column.field().type()));
            }
        }
        while (decoder.rowCount() < blockRows && !isLarge(virtual) && hasMessage()) {
            add(messages.next(), virtual);
        }
        blockRows = Math.min(MAXIMUM_BLOCK_ROWS, 2 * blockRows);
        Block decoded = decoder.takeBlock();
        Map<Field, Column> columns = new HashMap<>();
        for (int i = 0; i < decoding.fields().size(); i++) {
            columns.put(decoding.fields().get(i), decoded.column(i));
        }
        virtual.forEach((column, values) -> columns.put(column.field(), values));
        List<Column> ordered =
                wanted.stream().map(field -> requireNonNull(columns.get(field))).toList();
        return decoded.rowCount() == 0 ? Optional.empty() : Optional.of(new Block(ordered, decoded.rowCount()));
    }

    private boolean isLarge(Map<KafkaVirtualColumn, Column> virtual) {
        long sizeBytes = decoder.sizeBytes();
        for (Column column : virtual.values()) {
            sizeBytes += column.sizeBytes();
        }
        return decoder.rowCount() > 0 && sizeBytes >= MAXIMUM_BLOCK_BYTES;
    }

    private boolean hasMessage() {
        while (!messages.hasNext() && ranges.hasNext()) {
            Map.Entry<PartitionId, TopicMetadata.Range> next = ranges.next();
            partition = next.getKey();
            messages = reader.read(partition, next.getValue());
        }
        return messages.hasNext();
    }

    private void add(Message message, Map<KafkaVirtualColumn, Column> virtual) {
        try {
            decoding.decode(partition.topic(), message, decoder, 0);
        } catch (DataException e) {
            throw new DataException(
                    e.errorCode(),
                    "%s, offset %d: %s. To see the message as it is, read it with kafka() in the format RawBLOB"
                            .formatted(partition, message.offset(), e.getMessage()));
        }
        virtual.forEach((column, values) -> {
            Object value = MessageFormat.virtualValue(column, message, partition, tableName);
            while (values.size() < decoder.rowCount()) {
                values.append(value);
            }
        });
    }

    @Override
    public void close() {
        reader.close();
    }
}

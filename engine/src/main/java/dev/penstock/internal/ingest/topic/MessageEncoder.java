package dev.penstock.internal.ingest.topic;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.OutputFormat;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.OutgoingMessage;
import dev.penstock.internal.ingest.config.KafkaSettings;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.config.KafkaVirtualColumn;
import dev.penstock.internal.ingest.config.TopicPattern;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.AbstractList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Encodes rows as messages for a Kafka table. Each message is a complete document in the table's format, and takes its
 * key, timestamp and headers from its last row. It serves one thread.
 */
public final class MessageEncoder {
    private static final int ABSENT = -1;

    private final KafkaTable table;
    private final OutputFormat format;
    private final SchemaSources schemas;
    private final int key;
    private final int timestamp;
    private final int headerNames;
    private final int headerValues;
    private final List<Integer> payload;
    private final List<Field> payloadFields;
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();
    private @Nullable Encoder encoder;

    public MessageEncoder(KafkaTable table, SchemaSources schemas) {
        requireWritable(table);
        this.table = table;
        this.format = Formats.output(table.format());
        this.schemas = schemas;
        List<Field> fields = table.table().storedFields();
        key = fields.indexOf(KafkaVirtualColumn.KEY.field());
        timestamp = IntStream.range(0, fields.size())
                .filter(i -> fields.get(i)
                                .name()
                                .equals(KafkaVirtualColumn.TIMESTAMP.field().name())
                        && fields.get(i).type().kind() == TypeKind.DATE_TIME)
                .findFirst()
                .orElse(ABSENT);
        boolean mapsVirtualColumns = table.settings().get(KafkaSettings.MAPS_VIRTUAL_COLUMNS);
        boolean hasHeaders = mapsVirtualColumns
                && fields.containsAll(
                        List.of(KafkaVirtualColumn.HEADER_NAMES.field(), KafkaVirtualColumn.HEADER_VALUES.field()));
        headerNames = hasHeaders ? fields.indexOf(KafkaVirtualColumn.HEADER_NAMES.field()) : ABSENT;
        headerValues = hasHeaders ? fields.indexOf(KafkaVirtualColumn.HEADER_VALUES.field()) : ABSENT;
        List<Integer> moved = mapsVirtualColumns ? List.of(key, timestamp, headerNames, headerValues) : List.of();
        payload = IntStream.range(0, fields.size())
                .boxed()
                .filter(i -> !moved.contains(i))
                .toList();
        payloadFields = payload.stream().map(fields::get).toList();
        if (payload.isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "kafka_map_virtual_columns_on_write leaves " + table.table().name()
                            + " no column for the payload. Add one");
        }
    }

    public static void requireWritable(KafkaTable table) {
        if (table.topics().size() != 1 || TopicPattern.isPattern(table.topics().get(0))) {
            throw PenstockException.unsupported(
                    "Writing to " + table.table().name() + ", which has several topics or a pattern,");
        }
        Formats.output(table.format());
    }

    /** The block has the table's stored columns. A message is encoded each time that it is got. */
    public List<OutgoingMessage> of(Block block) {
        Block values = new Block(payload.stream().map(block::column).toList(), block.rowCount());
        int rows = (int) Math.max(1, Math.min(table.settings().get(KafkaSettings.ROWS_PER_MESSAGE), block.rowCount()));
        return new AbstractList<>() {
            @Override
            public OutgoingMessage get(int index) {
                int from = index * rows;
                int to = Math.min(from + rows, block.rowCount());
                return message(encode(values.take(IntStream.range(from, to).toArray())), block, to - 1);
            }

            @Override
            public int size() {
                return (block.rowCount() + rows - 1) / rows;
            }
        };
    }

    private Bytes encode(Block rows) {
        output.reset();
        if (encoder == null || !encoder.restart()) {
            encoder = format.encoder(payloadFields, table.settings(), output, schemas);
        }
        try {
            encoder.write(rows);
            encoder.finish(Duration.ZERO);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Bytes(output.toByteArray());
    }

    /** As in librdkafka, the time 0 stands for the time of sending. */
    private OutgoingMessage message(Bytes value, Block block, int row) {
        long seconds = timestamp == ABSENT ? 0 : ((LongColumn) block.column(timestamp)).getLong(row);
        return new OutgoingMessage(
                key == ABSENT ? null : ((BytesColumn) block.column(key)).get(row),
                value,
                seconds == 0 ? null : seconds * 1000,
                headerNames == ABSENT ? List.of() : headers(block, row));
    }

    /** The two arrays are one Nested structure, so they have been checked to be of one length. */
    private List<Message.Header> headers(Block block, int row) {
        List<?> names = (List<?>) requireNonNull(block.column(headerNames).get(row));
        List<?> values = (List<?>) requireNonNull(block.column(headerValues).get(row));
        return IntStream.range(0, names.size())
                .mapToObj(i -> new Message.Header(names.get(i).toString(), (Bytes) values.get(i)))
                .toList();
    }
}

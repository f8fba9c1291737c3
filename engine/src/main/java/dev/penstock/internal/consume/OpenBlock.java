package dev.penstock.internal.consume;

import static dev.penstock.internal.error.ErrorCode.CANNOT_READ_ALL_DATA;

import dev.penstock.internal.error.DataException;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.log.Message;
import dev.penstock.internal.read.Node;
import dev.penstock.internal.read.QueryContext;
import dev.penstock.internal.read.ValuesExpressions;
import dev.penstock.internal.table.KafkaTable;
import java.nio.ByteBuffer;
import java.util.List;

/** The messages that have been read and decoded, and not yet committed. */
final class OpenBlock {
    /** A block is copied a few times on its way to a part, and several consumers share the heap. */
    private static final long MAXIMUM_BYTES =
            Math.min(96L << 20, Runtime.getRuntime().maxMemory() / 16);

    /** Measuring a block walks its columns, so it is done once in this many bytes of messages. */
    private static final int MEASURING_INTERVAL_BYTES = 1 << 20;

    private final Decoder decoder;
    private final int skippedBytes;
    private final Route route;
    private final long maximumRows;
    private final long quorum;
    private MessageIndex messages;
    private long unmeasuredBytes;

    OpenBlock(KafkaTable table, Route route, QueryContext context) {
        List<InputField> fields = route.pipeline().table().storedFields().stream()
                .map(field -> new InputField(field.name(), field.type(), false))
                .toList();
        this.decoder = Formats.input(table.format())
                .decoder(
                        fields,
                        table.settings(),
                        new ValuesExpressions(context),
                        context.node().schemas());
        this.skippedBytes = table.skippedBytes();
        this.route = route;
        this.quorum = table.quorum();
        this.maximumRows = table.maximumBlockRows();
        this.messages = new MessageIndex(route.usedColumns());
    }

    Route route() {
        return route;
    }

    /**
     * Adds a message's rows. A tombstone or an empty message has none.
     *
     * @return whether the block is now full
     * @throws DataException if the message is bad, and then adds nothing
     */
    boolean add(Claim claim, Message message) {
        ByteBuffer value = message.value();
        if (value == null || !value.hasRemaining()) {
            return false;
        }
        if (value.remaining() < skippedBytes) {
            throw new DataException(
                    CANNOT_READ_ALL_DATA,
                    "The message is shorter than kafka_schema_registry_skip_bytes = " + skippedBytes);
        }
        int before = decoder.rowCount();
        decoder.decodeMessage(
                value.array(),
                value.arrayOffset() + value.position() + skippedBytes,
                value.arrayOffset() + value.limit());
        int rows = decoder.rowCount();
        if (rows > before) {
            messages.add(claim, message, rows);
        }
        unmeasuredBytes += value.remaining();
        if (unmeasuredBytes < MEASURING_INTERVAL_BYTES) {
            return rows >= maximumRows;
        }
        unmeasuredBytes = 0;
        return rows >= maximumRows || decoder.sizeBytes() + messages.sizeBytes() >= MAXIMUM_BYTES;
    }

    /** Hands the messages over, and starts anew. */
    Delivery seal(Node node) {
        Delivery delivery = new Delivery(node, route, quorum, decoder.takeBlock(), messages);
        messages = new MessageIndex(route.usedColumns());
        return delivery;
    }
}

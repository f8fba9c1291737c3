package dev.penstock.internal.ingest.block;

import com.google.common.base.Suppliers;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.UnknownKey;
import dev.penstock.internal.ingest.block.MessageIndex.Handling;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.config.ErrorMode;
import dev.penstock.internal.ingest.config.KafkaSettings;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.topic.MessageFormat;
import dev.penstock.internal.table.query.QueryContext;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The messages that have been read and decoded, and not yet committed. */
public final class OpenBlock {
    /** Measuring a block walks its columns, so it is done once in this many bytes of messages. */
    private static final int MEASURING_INTERVAL_BYTES = 256 << 10;

    /** What a message costs however short it is. */
    private static final int MESSAGE_OVERHEAD_BYTES = 32;

    private final KafkaTable table;
    private final VersionedPipeline pipeline;
    private final BlockBudget budget;
    private final MessageFormat decoding;

    private final ErrorMode mode;
    private final long maximumRows;
    private final long skippedRows;

    private Decoder decoder;

    /** Tries a bad message again. It is kept, with what it has learned of schemas. */
    private Supplier<Decoder> spare;

    private MessageIndex messages;
    private long unmeasuredBytes;
    private long measuredBytes;
    private long valueBytes;

    public OpenBlock(KafkaTable table, VersionedPipeline pipeline, BlockBudget budget, QueryContext context) {

        this.table = table;
        this.pipeline = pipeline;
        this.budget = budget;
        this.decoding = MessageFormat.of(table, pipeline.views().table().storedFields(), context);
        this.decoder = decoding.decoder();
        this.spare = Suppliers.memoize(decoding::decoder);
        this.mode = table.errorMode();
        this.maximumRows = table.maximumBlockRows();
        this.skippedRows = table.settings().get(KafkaSettings.SKIPPED_ROWS);

        this.messages = new MessageIndex(pipeline.usedColumns());
    }

    public int messageCount() {
        return messages.size();
    }

    /** Of the messages' values. */
    public long messageBytes() {
        return valueBytes;
    }

    public VersionedPipeline pipeline() {
        return pipeline;
    }

    /**
     * Adds a message's rows. A tombstone has none, unless the table keeps those.
     *
     * @param isSkipped whether it becomes a dead letter if it is bad, whatever the table's mode
     * @return whether the block is now full
     * @throws DataException if the message is bad and holds its partition, and then adds nothing
     */
    public boolean add(PartitionId partition, Message message, boolean isSkipped) {
        ByteBuffer value = message.value();
        boolean becomesDeadLetter = isSkipped || mode == ErrorMode.DEAD_LETTER_QUEUE;
        if (value == null ? !table.keepsTombstones() : !MessageFormat.hasContent(message, decoder)) {
            return false;
        }
        int before = decoder.rowCount();
        MessageIndex.Anomaly anomaly = value == null
                ? new MessageIndex.Anomaly(Handling.TOMBSTONE, "")
                : decode(partition.topic(), message, becomesDeadLetter);
        if (anomaly == null && decoder.rowCount() == before) {
            return false;
        }
        long copiedBytes = messages.add(partition, message, decoder.rowCount());
        if (anomaly != null) {
            messages.markAnomaly(messages.size() - 1, anomaly.handling(), anomaly.error());
        }
        if (becomesDeadLetter || anomaly != null) {
            copiedBytes += messages.keep(message);
        }
        int size = value == null ? 0 : value.remaining();
        valueBytes += size;
        unmeasuredBytes += MESSAGE_OVERHEAD_BYTES + size + copiedBytes;
        return ((unmeasuredBytes >= MEASURING_INTERVAL_BYTES || decoder.needsSizeCheck()) && measure())
                || Math.max(decoder.rowCount(), messages.size()) >= maximumRows;
    }

    /** Throws away all that it holds. After any failure but a bad message, its columns cannot be trusted. */
    public void clear() {
        release();
        messages = new MessageIndex(pipeline.usedColumns());
        decoder = decoding.decoder();
        spare = Suppliers.memoize(decoding::decoder);
    }

    /** Adds a message as a dead letter, without decoding it. */
    public void addDead(PartitionId partition, Message message, Throwable failure) {
        messages.add(partition, message, decoder.rowCount());
        messages.markAnomaly(messages.size() - 1, Handling.DEAD, describe(failure));
        messages.keep(message);
    }

    private MessageIndex.@Nullable Anomaly decode(String topic, Message message, boolean becomesDeadLetter) {
        int before = decoder.rowCount();
        try {
            List<DataException> errors = decoding.decode(topic, message, decoder, skippedRows);
            return errors.isEmpty()
                    ? null
                    : new MessageIndex.Anomaly(
                            decoder.rowCount() > before ? Handling.PARTLY_DEAD : Handling.DEAD,
                            describe(errors.get(0)));
        } catch (DataException e) {
            if (becomesDeadLetter || (skippedRows > 0 && isOneBadRow(topic, message))) {
                return new MessageIndex.Anomaly(Handling.DEAD, describe(e));
            }
            if (mode == ErrorMode.STREAM) {
                return new MessageIndex.Anomaly(Handling.ERROR_ROW, describe(e));
            }
            throw e;
        }
    }

    /** A message whose rows cannot be told apart counts as one. */
    private boolean isOneBadRow(String topic, Message message) {
        try {
            decoding.decode(topic, message, spare.get(), Long.MAX_VALUE);
            spare.get().takeBlock();
            return false;
        } catch (DataException e) {
            return true;
        }
    }

    public static String describe(Throwable failure) {
        return failure instanceof PenstockException known
                ? known.getMessage() + " (" + known.errorCode() + ")"
                : failure.toString();
    }

    private boolean measure() {
        long before = measuredBytes;

        unmeasuredBytes = 0;
        measuredBytes = decoder.sizeBytes() + messages.sizeBytes();
        return budget.resize(before, measuredBytes);
    }

    public List<UnknownKey> takeUnknownKeys() {
        return decoder.takeUnknownKeys();
    }

    /** Hands the messages over, with their share of the budget, and starts anew. */
    public SealedBlock seal() {
        SealedBlock full = new SealedBlock(pipeline, decoder.takeBlock(), messages, budget, measuredBytes);
        measuredBytes = 0;
        release();
        messages = new MessageIndex(pipeline.usedColumns());
        return full;
    }

    /**
     * Takes back the block that was just sealed, once it has been delivered. In a backlog its arrays then serve block after block, and
     * the collector has nothing large to copy. A smaller block is the end of a backlog, and is let go.
     */
    public void reuse(SealedBlock delivered) {
        if (delivered.isOfLargestSize()) {
            decoder.reuse(delivered.rows());
            messages = delivered.index();
            messages.clear();
        }
    }

    /** For a block that is thrown away whole. */
    public void release() {
        budget.resize(measuredBytes, 0);
        decoder.takeUnknownKeys();
        valueBytes = 0;
        unmeasuredBytes = 0;
        measuredBytes = 0;
    }
}

package dev.penstock.internal.format;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decodes Kafka messages or a stream of one input format into blocks of rows. It is not thread-safe.
 *
 * <p>Its blocks hold a column for each {@link InputField}, then a UInt8 column for each field that has a default: 1
 * where the row left the field out. A field that was left out holds its type's default.
 */
public interface Decoder extends AutoCloseable {
    /**
     * Adds the rows of one complete message, such as a Kafka record's value.
     *
     * @throws DataException naming the column, if any row is bad; then none of the message's rows is added
     */
    default void decodeMessage(byte[] bytes, int from, int to) {
        decodeMessageSkipping(bytes, from, to, 0);
    }

    /**
     * As {@link #decodeMessage}, but drops up to a number of bad rows and keeps the message's others.
     *
     * @return the errors of the first hundred rows that were dropped
     * @throws DataException at one bad row more, or at one that the format cannot find the end of; then none of the
     *     message's rows is added
     */
    List<DataException> decodeMessageSkipping(byte[] bytes, int from, int to, long maximumBadRows);

    /**
     * Adds rows from a stream of any length, until it ends or the rows held reach either limit.
     *
     * @return whether the stream may hold more, which the next call reads
     * @throws DataException naming the row and the column, at a bad row
     */
    boolean decodeStream(InputStream input, int maximumRows, long maximumBytes) throws IOException;

    /** Whether a message of no bytes is the format's way to write a row of defaults. */
    default boolean readsEmptyMessage() {
        return false;
    }

    /** Whether the format finds its schemas in a registry, and so must be told each message's {@link #setOrigin origin}. */
    default boolean usesRegistry() {
        return false;
    }

    /**
     * Says where the next message comes from.
     *
     * @param schemaHeader the value of the header that names its schema, if it has one
     */
    default void setOrigin(String topic, @Nullable Bytes schemaHeader) {}

    int rowCount();

    long sizeBytes();

    /**
     * A small message can decode to far more than its own size, for example when its columns have long defaults.
     * Returns true if the messages decoded since the last true may have added several MiB in this way. The caller
     * should then check {@link #sizeBytes}, which is too slow to call after every message.
     */
    boolean needsSizeCheck();

    /** Returns the rows decoded so far, and starts an empty block. */
    Block takeBlock();

    /** Returns the keys that it has skipped since the last call, because no column reads them. */
    default List<UnknownKey> takeUnknownKeys() {
        return List.of();
    }

    /** Lets the decoder reuse the arrays of the block that was just taken. Nobody may read that block any more. */
    default void reuse(Block taken) {}

    /** Frees memory outside the heap, which only the columnar formats hold. */
    @Override
    default void close() {}
}

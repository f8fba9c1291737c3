package dev.penstock.internal.format;

import dev.penstock.internal.column.Block;
import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.error.DataException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns bytes into rows. It serves one thread.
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
    void decodeMessage(byte[] bytes, int from, int to);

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

    /** Whether the messages up to the last may have added some mebibytes more than their own size, since this last held. */
    boolean mayHaveSwollen();

    /** Hands over the rows held, and starts anew. */
    Block takeBlock();

    /** Offers the block that was just taken, which nobody reads any more, as room for the next rows. */
    default void reuse(Block taken) {}

    /** Only the columnar formats hold anything outside the heap. */
    @Override
    default void close() {}
}

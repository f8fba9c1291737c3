package dev.penstock.internal.ingest.client;

import dev.penstock.internal.base.column.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message to be sent. Without a timestamp, it gets the time of sending. */
public record OutgoingMessage(
        @Nullable Bytes key, Bytes value, @Nullable Long timestampMillis, List<Message.Header> headers) {
    private static final int FRAMING_BYTES = 100;
    private static final int HEADER_FRAMING_BYTES = 10;

    /** An upper bound of its uncompressed size in a record batch of its own. */
    public long sizeBytes() {
        long size = FRAMING_BYTES + (long) value.length() + (key == null ? 0 : key.length());
        for (Message.Header header : headers) {
            size += HEADER_FRAMING_BYTES
                    + Bytes.of(header.name()).length()
                    + header.value().length();
        }
        return size;
    }
}

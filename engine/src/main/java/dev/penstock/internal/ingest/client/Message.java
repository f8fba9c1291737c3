package dev.penstock.internal.ingest.client;

import dev.penstock.internal.base.column.Bytes;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One record of a topic. Its buffers are views, valid until the next poll, and are backed by arrays. */
public interface Message {
    /** A header without a value has an empty one. */
    record Header(String name, Bytes value) {}

    long offset();

    /** Negative where the record has none. */
    long timestampMillis();

    @Nullable
    ByteBuffer key();

    /** Null for a tombstone. */
    @Nullable
    ByteBuffer value();

    List<Header> headers();

    default List<Bytes> headerNames() {
        return headers().stream().map(header -> Bytes.of(header.name())).toList();
    }

    default List<Bytes> headerValues() {
        return headers().stream().map(Header::value).toList();
    }

    /** The value of the last header of a name. Null if there is none, or if it is empty. */
    default @Nullable Bytes lastHeader(String name) {
        Bytes value = Bytes.EMPTY;
        for (Header header : headers()) {
            value = header.name().equals(name) ? header.value() : value;
        }
        return value.length() == 0 ? null : value;
    }
}

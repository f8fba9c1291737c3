package dev.penstock.internal.ingest.client;

import dev.penstock.internal.base.column.Bytes;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** A copy of a message, which stays valid after the next poll. */
public record CopiedMessage(
        long offset,
        long timestampMillis,
        Bytes keyBytes,
        @Nullable Bytes valueBytes,
        List<Header> headers) implements Message {
    public static CopiedMessage of(Message message) {

        ByteBuffer value = message.value();
        return new CopiedMessage(
                message.offset(),
                message.timestampMillis(),
                Bytes.copyOf(message.key()),
                value == null ? null : Bytes.copyOf(value),
                message.headers());
    }

    @Override
    public ByteBuffer key() {
        return ByteBuffer.wrap(keyBytes.array());
    }

    @Override
    public @Nullable ByteBuffer value() {
        return valueBytes == null ? null : ByteBuffer.wrap(valueBytes.array());
    }

    public Bytes raw() {
        return Objects.requireNonNullElse(valueBytes, Bytes.EMPTY);
    }

    public long sizeBytes() {
        return 128 + keyBytes.length() + raw().length() + sizeBytes(headers);
    }

    public static long sizeBytes(List<Header> headers) {
        long size = 0;
        for (Header header : headers) {
            size += 64 + header.name().length() + header.value().length();
        }
        return size;
    }
}

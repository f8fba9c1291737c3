package dev.penstock.internal.ingest.kafka;

import java.nio.ByteBuffer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordDeserializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Bounds a poll in bytes. The client bounds it only in messages, and one fetch of compressed messages can expand to
 * gigabytes. When a deserializer fails, the client returns the messages before that one, and offers it again next time.
 *
 * <p>It counts the arrays that keys and values are views of. A compressed message has one of its own, with its headers in
 * it, and uncompressed ones share that of their fetch.
 */
final class PollSizeLimit implements Deserializer<ByteBuffer> {
    private static final int BYTES = 4 << 20;

    private static final class UsedUp extends RuntimeException {
        private static final long serialVersionUID = 1;

        UsedUp() {
            super("The rest is left for the next poll", null, false, false);
        }
    }

    private long usedBytes;
    private byte @Nullable [] counted;

    void renew() {
        counted = null;
        usedBytes = 0;
    }

    /** Whether a poll failed only because of this. */
    static boolean explains(KafkaException failure) {
        return failure instanceof RecordDeserializationException && failure.getCause() instanceof UsedUp;
    }

    @Override
    public ByteBuffer deserialize(String topic, byte[] value) {
        return admit(ByteBuffer.wrap(value));
    }

    @Override
    public ByteBuffer deserialize(String topic, Headers headers, ByteBuffer value) {
        return admit(value);
    }

    @SuppressWarnings("ByteBufferBackingArray") // The whole array is what stays in memory.
    private ByteBuffer admit(ByteBuffer view) {
        if (view.array() != counted) {
            if (usedBytes >= BYTES) {
                throw new UsedUp();
            }
            counted = view.array();
            usedBytes += counted.length;
        }
        return view;
    }
}

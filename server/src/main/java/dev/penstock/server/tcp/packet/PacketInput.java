package dev.penstock.server.tcp.packet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** Reads the numbers and strings of packets. A declared length is checked first, and memory grows only as the bytes arrive. */
public final class PacketInput {
    /** The limit of names, passwords and whatever else a client says of itself. */
    private static final int LONGEST_NAME_BYTES = 16 << 10;

    private final InputStream stream;

    public PacketInput(InputStream stream) {
        this.stream = stream;
    }

    int unsignedByte() throws IOException {
        int value = stream.read();
        if (value < 0) {
            throw new EOFException();
        }
        return value;
    }

    /** Seven bits to a byte, the lowest first. */
    long varint() throws IOException {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int next = unsignedByte();
            value |= (long) (next & 0x7F) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        throw new PenstockException(ErrorCode.INCORRECT_DATA, "A number of variable length has more than 64 bits");
    }

    /** Reads a count or a length. */
    public int atMost(int limit, String what) throws IOException {
        long value = varint();
        if (value < 0 || value > limit) {
            throw new PenstockException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A packet declares %s %s, and the limit is %d"
                            .formatted(Long.toUnsignedString(value), what, limit));
        }
        return (int) value;
    }

    public String name() throws IOException {
        return new String(bytes(LONGEST_NAME_BYTES, "a name"), UTF_8);
    }

    byte[] bytes(int limit, String what) throws IOException {
        int length = atMost(limit, "bytes for " + what);
        byte[] bytes = stream.readNBytes(length);
        if (bytes.length < length) {
            throw new EOFException();
        }
        return bytes;
    }

    void skip(int length) throws IOException {
        stream.skipNBytes(length);
    }
}

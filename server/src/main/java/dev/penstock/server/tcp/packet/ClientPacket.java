package dev.penstock.server.tcp.packet;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import java.io.IOException;

/** The kinds of packet that a client sends. */
public enum ClientPacket {
    HELLO(0),
    QUERY(1),
    DATA(2),
    CANCEL(3),
    PING(4),
    TABLES_STATUS_REQUEST(5),
    KEEP_ALIVE(6),
    /** A block that holds a constant of a distributed query. */
    SCALAR(7);

    private final int number;

    ClientPacket(int number) {
        this.number = number;
    }

    /** Waits for the next packet, and reads its kind. */
    public static ClientPacket read(PacketInput input) throws IOException {
        long number = input.varint();
        for (ClientPacket kind : values()) {
            if (kind.number == number) {
                return kind;
            }
        }
        throw new PenstockException(
                ErrorCode.UNKNOWN_PACKET_FROM_CLIENT, "The client has sent a packet of the unknown kind " + number);
    }

    public PenstockException unexpected(String expected) {
        return new PenstockException(
                ErrorCode.UNEXPECTED_PACKET_FROM_CLIENT,
                "The client has sent the packet %s, where %s must come".formatted(this, expected));
    }
}

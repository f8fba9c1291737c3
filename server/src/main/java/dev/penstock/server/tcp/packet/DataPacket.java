package dev.penstock.server.tcp.packet;

import dev.penstock.internal.Engine;
import dev.penstock.spi.NativeBlock;
import java.io.IOException;
import java.io.InputStream;

/**
 * A block from the client.
 *
 * @param table the external table that the block belongs to, or empty
 */
public record DataPacket(String table, NativeBlock block) {
    /**
     * Reads what follows the packet's kind.
     *
     * @param blocks the connection, or what decompresses it. The name is never compressed
     */
    public static DataPacket read(PacketInput input, InputStream blocks, long revision) throws IOException {
        return new DataPacket(input.name(), Engine.readBlock(blocks, revision));
    }
}

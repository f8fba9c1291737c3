package dev.penstock.benchmarks.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.Engine;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.spi.ProtocolRevision;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;

/** The least that it takes to run a query by the native protocol, and to count the rows of its result. */
public final class NativeStream {
    private static final int DATA = 1;
    private static final int PROGRESS = 3;
    private static final int END_OF_STREAM = 5;
    private static final int PROFILE_INFO = 6;

    /** Its handshake is the shortest, and it lays out plain columns as the newest does. */
    private static final long REVISION = ProtocolRevision.QUOTA_KEY.number();

    private NativeStream() {}

    /** Reads the result without compression, and returns its number of rows. */
    public static long countRows(URI address, String query) throws IOException {
        try (Socket socket = new Socket(address.getHost(), address.getPort())) {
            socket.getOutputStream().write(request(query));
            InputStream input = new BufferedInputStream(socket.getInputStream(), 64 << 10);
            // Hello: the kind, the name, the version and the zone.
            number(input);
            input.skipNBytes(number(input));
            skipNumbers(input, 3);
            input.skipNBytes(number(input));
            long rows = 0;
            for (int packet = input.read(); packet != END_OF_STREAM; packet = input.read()) {
                switch (packet) {
                    case DATA -> {
                        input.skipNBytes(number(input));
                        rows += Engine.readBlock(input, REVISION).rows();
                    }
                    case PROGRESS -> skipNumbers(input, 3);
                    case PROFILE_INFO -> skipNumbers(input, 6);
                    default -> throw new IOException("The server sent the packet " + packet + " for " + query);
                }
            }
            return rows;
        }
    }

    /** Reads the same result in the format Native over HTTP, and takes its blocks apart in the same way. */
    public static long countRowsOverHttp(URI url, String query) throws IOException {
        URI request = url.resolve("/?client_protocol_version=" + REVISION + "&query="
                + URLEncoder.encode(query + " FORMAT Native", UTF_8));
        try (InputStream input = new BufferedInputStream(request.toURL().openStream(), 64 << 10)) {
            long rows = 0;
            for (input.mark(1); input.read() >= 0; input.mark(1)) {
                input.reset();
                rows += Engine.readBlock(input, REVISION).rows();
            }
            return rows;
        }
    }

    /** Hello, Query, and the empty block that ends the external tables. */
    private static byte[] request(String query) {
        BinaryOutput packets = new BinaryOutput();
        packets.write(0);
        packets.string("benchmarks");
        packets.write(new byte[] {1, 0});
        packets.varint(REVISION);
        // No database, user or password. Then no id, no description of the client and no settings, the last stage, and
        // no compression.
        packets.write(new byte[] {0, 0, 0, 1, 0, 0, 0, 2, 0});
        packets.string(query);
        packets.write(new byte[] {2, 0, 0, 0, 0});
        return packets.toByteArray();
    }

    private static void skipNumbers(InputStream input, int count) throws IOException {
        for (int left = count; left > 0; left--) {
            number(input);
        }
    }

    private static long number(InputStream input) throws IOException {
        int next = input.read();
        if (next < 0) {
            throw new EOFException();
        }
        return next < 0x80 ? next : (next & 0x7F) | number(input) << 7;
    }
}

package dev.penstock.server.http;

import java.io.IOException;
import java.net.SocketException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import org.eclipse.jetty.io.EndPoint;

/** Detects that a client has closed its connection, which Jetty does not check while a response is being prepared. */
final class DisconnectDetector {
    /**
     * The most that a TLS close_notify takes: two records, with Java's padding. More unread bytes than this are a
     * pipelined request.
     */
    private static final int CLOSE_NOTIFY_BYTES = 100;

    private DisconnectDetector() {}

    /**
     * Consumes no bytes, since the next request may be waiting on the connection. The current body must have been read
     * to its end.
     */
    static boolean hasDisconnected(EndPoint endPoint) {
        EndPoint network = endPoint instanceof EndPoint.Wrapper secure ? secure.unwrap() : endPoint;
        if (!(network.getTransport() instanceof SocketChannel channel)) {
            return !endPoint.isOpen();
        }
        try (Selector selector = Selector.open()) {
            channel.register(selector, SelectionKey.OP_READ);
            return selector.selectNow() > 0
                    && channel.socket().getInputStream().available() <= (endPoint.isSecure() ? CLOSE_NOTIFY_BYTES : 0);
        } catch (IOException e) {
            return !channel.isOpen() || e instanceof SocketException;
        }
    }
}

package dev.penstock.server.http;

import java.io.IOException;
import java.net.SocketException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import org.eclipse.jetty.io.EndPoint;

/** Sees that a client has closed its connection. Jetty does not look while it waits for the response. */
final class HangUps {
    /** TLS says goodbye in at most two records, which Java pads. Only a bare request that is sent ahead could be as short. */
    private static final int FAREWELL_BYTES = 100;

    private HangUps() {}

    /** Takes nothing from the connection, where the next request may wait. The body must have been read whole. */
    static boolean hasHappened(EndPoint endPoint) {
        EndPoint network = endPoint instanceof EndPoint.Wrapper secure ? secure.unwrap() : endPoint;
        if (!(network.getTransport() instanceof SocketChannel channel)) {
            return !endPoint.isOpen();
        }
        try (Selector selector = Selector.open()) {
            channel.register(selector, SelectionKey.OP_READ);
            return selector.selectNow() > 0
                    && channel.socket().getInputStream().available() <= (endPoint.isSecure() ? FAREWELL_BYTES : 0);
        } catch (IOException e) {
            return !channel.isOpen() || e instanceof SocketException;
        }
    }
}

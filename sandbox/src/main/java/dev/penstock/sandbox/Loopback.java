package dev.penstock.sandbox;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Reserves ports on 127.0.0.1, the only address that a sandbox listens on. */
final class Loopback {
    static final String HOST = "127.0.0.1";

    private static final int FIRST_FREE_PORT = 10_000;
    private static final int LAST_FREE_PORT = 20_000;
    private static final int MOST_ATTEMPTS = 100;

    private Loopback() {}

    static InetSocketAddress address(int port) throws IOException {
        return new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port);
    }

    /** Holds the port, or a free one for 0, until the socket is closed. */
    static ServerSocket reserve(String service, int port) throws IOException {
        return port == 0 ? reserveFree(service) : reserveGiven(service, port);
    }

    /**
     * The system would choose from the range that outgoing connections also use, and one of those could take the port
     * before the service binds it. So the port is drawn from below that range.
     */
    private static ServerSocket reserveFree(String service) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return reserveGiven(service, ThreadLocalRandom.current().nextInt(FIRST_FREE_PORT, LAST_FREE_PORT));
            } catch (BindException e) {
                if (attempt == MOST_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    private static ServerSocket reserveGiven(String service, int port) throws IOException {
        InetSocketAddress address = address(port);
        try {
            return new ServerSocket(port, 1, address.getAddress());
        } catch (BindException e) {
            throw new BindException("%s cannot listen on %s:%d: %s. Stop what uses the port, or choose another"
                    .formatted(service, HOST, port, e.getMessage()));
        }
    }
}

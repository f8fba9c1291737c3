package dev.penstock.sandbox;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;

/** Reserves ports on 127.0.0.1, the only address that a sandbox listens on. */
final class Loopback {
    static final String HOST = "127.0.0.1";

    private Loopback() {}

    static InetSocketAddress address(int port) throws IOException {
        return new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port);
    }

    /** Holds the port, or a free one for 0, until the socket is closed. */
    static ServerSocket reserve(String service, int port) throws IOException {
        InetSocketAddress address = address(port);
        try {
            return new ServerSocket(port, 1, address.getAddress());
        } catch (BindException e) {
            throw new BindException("%s cannot listen on %s:%d: %s. Stop what uses the port, or choose another"
                    .formatted(service, HOST, port, e.getMessage()));
        }
    }
}

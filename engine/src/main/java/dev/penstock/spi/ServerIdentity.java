package dev.penstock.spi;

import java.net.InetAddress;
import java.net.UnknownHostException;

/** What a node says about itself, both in SQL functions and in the headers of a response. */
public final class ServerIdentity {
    public static final String HOST_NAME = hostName();

    private ServerIdentity() {}

    private static String hostName() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return "localhost";
        }
    }
}

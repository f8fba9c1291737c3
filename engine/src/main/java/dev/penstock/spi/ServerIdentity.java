package dev.penstock.spi;

import java.net.InetAddress;
import java.net.UnknownHostException;

/** What a node says about itself, both in SQL functions and in the headers of a response. */
public final class ServerIdentity {
    public static final String HOST_NAME = hostName();

    /** The zone of every time that names none, whatever the machine's own zone is. */
    public static final String TIME_ZONE = "UTC";

    private ServerIdentity() {}

    private static String hostName() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return "localhost";
        }
    }
}

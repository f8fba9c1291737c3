package dev.penstock.spi;

import java.net.InetAddress;
import java.net.InetSocketAddress;

/**
 * Where a statement came from, for {@code system.query_log}. All but the address is what the client says of itself.
 *
 * @param address the other end of the connection, which may be a proxy
 * @param secure whether the connection has TLS
 */
public record ClientInfo(Interface via, InetSocketAddress address, boolean secure, Program program, Http http) {
    /** A caller in the same process. */
    public static final ClientInfo LOCAL = new ClientInfo(
            Interface.LOCAL,
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            false,
            Program.NONE,
            Http.NONE);

    /** With ClickHouse's numbers. */
    public enum Interface {
        TCP(1),
        HTTP(2),
        LOCAL(6);

        private final int number;

        Interface(int number) {
            this.number = number;
        }

        public int number() {
            return number;
        }
    }

    /** What the native protocol tells of a client. */
    public record Program(
            String name, String hostName, String osUser, long major, long minor, long patch, long revision) {
        public static final Program NONE = new Program("", "", "", 0, 0, 0, 0);
    }

    /** A request's method and some of its headers, each empty if it was not sent. */
    public record Http(String method, String userAgent, String referer, String forwardedFor) {
        public static final Http NONE = new Http("", "", "", "");
    }

    public static ClientInfo tcp(InetSocketAddress address, boolean secure, Program program) {
        return new ClientInfo(Interface.TCP, address, secure, program, Http.NONE);
    }

    public static ClientInfo http(InetSocketAddress address, boolean secure, Http request) {
        return new ClientInfo(Interface.HTTP, address, secure, Program.NONE, request);
    }
}

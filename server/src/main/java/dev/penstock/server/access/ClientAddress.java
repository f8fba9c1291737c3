package dev.penstock.server.access;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.HexFormat;

/**
 * A client's IP address, and the parts of it that the client cannot choose freely. Failed sign-ins are counted by those.
 *
 * @param host an IPv4 address, or the /64 of an IPv6 address, in which one machine can take any address
 * @param site the same IPv4 address, or the /48, which one customer may have whole
 */
public record ClientAddress(InetAddress address, String host, String site) {
    public static ClientAddress of(InetAddress address) {
        return address instanceof Inet6Address
                ? new ClientAddress(address, prefix(address, 64), prefix(address, 48))
                : new ClientAddress(address, address.getHostAddress(), address.getHostAddress());
    }

    private static String prefix(InetAddress address, int bits) {
        return HexFormat.of()
                        .formatHex(address.getAddress(), 0, bits / Byte.SIZE)
                        .replaceAll("....", "$0:") + ":/" + bits;
    }
}

package dev.penstock.internal.base.access;

import com.google.common.net.InetAddresses;
import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;

/** One item of a user's HOST clause. */
public record HostRule(Form form, String pattern) {
    public static final HostRule ANY = new HostRule(Form.ANY, "");

    public enum Form {
        ANY,
        LOCAL,
        /** A name, which is looked up when the user signs in. */
        NAME,
        /** An address, or a block in CIDR notation. */
        IP,
        /** A pattern for the text of the address. */
        LIKE
    }

    /** Refuses a pattern that could never match. */
    public static HostRule checked(Form form, String pattern) {
        if (form == Form.LIKE && !pattern.matches("[0-9.%_]+|[0-9a-f%_]*:[0-9a-f:%_]*")) {
            throw PenstockException.unsupported("HOST LIKE with a pattern for names, and not for addresses,");
        }
        HostRule rule = new HostRule(form, pattern);
        if (form == Form.IP && !rule.isBlock()) {
            throw new PenstockException(
                    ErrorCode.BAD_ARGUMENTS,
                    "HOST IP cannot be %s: expected an address, or a block such as 10.0.0.0/8"
                            .formatted(SqlQuoting.string(pattern)));
        }
        return rule;
    }

    private boolean isBlock() {
        return pattern.matches("[0-9a-fA-F.:]+(/[0-9]{1,3})?")
                && InetAddresses.isInetAddress(pattern.split("/", -1)[0])
                && prefixBits() <= network().length * Byte.SIZE;
    }

    private byte[] network() {
        return InetAddresses.forString(pattern.split("/", -1)[0]).getAddress();
    }

    private int prefixBits() {
        int slash = pattern.indexOf('/');
        return slash < 0 ? network().length * Byte.SIZE : Integer.parseInt(pattern.substring(slash + 1));
    }

    boolean admits(InetAddress client) {
        return switch (form) {
            case ANY -> true;
            case LOCAL -> client.isLoopbackAddress();
            case NAME -> isAddressOfName(client);
            case IP -> isInBlock(client.getAddress());
            case LIKE ->
                InetAddresses.toAddrString(client)
                        .matches(pattern.replace(".", "\\.").replace('_', '.').replaceAll("%+", ".*"));
        };
    }

    private boolean isAddressOfName(InetAddress client) {
        try {
            return List.of(InetAddress.getAllByName(pattern)).contains(client);
        } catch (UnknownHostException e) {
            return false;
        }
    }

    /** As in ClickHouse, {@code ::/0} has the addresses of IPv4 too. */
    private boolean isInBlock(byte[] address) {
        byte[] network = network();
        if (network.length != address.length) {
            return prefixBits() == 0 && network.length > address.length;
        }
        BigInteger differences = new BigInteger(1, network).xor(new BigInteger(1, address));
        return differences.bitLength() <= network.length * Byte.SIZE - prefixBits();
    }

    @Override
    public String toString() {
        return pattern.isEmpty() ? form.name() : form + " " + SqlQuoting.string(pattern);
    }
}

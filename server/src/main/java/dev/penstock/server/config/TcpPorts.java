package dev.penstock.server.config;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.util.OptionalInt;

/**
 * The ports of the native protocol. 0 takes a free one.
 *
 * @param isGiven false where neither port has been named, so that the defaults apply
 */
public record TcpPorts(OptionalInt plain, OptionalInt secure, boolean isGiven) {
    public static final int DEFAULT_PORT = 9000;
    public static final int DEFAULT_SECURE_PORT = 9440;
    public static final TcpPorts NOT_GIVEN = new TcpPorts(OptionalInt.empty(), OptionalInt.empty(), false);

    /** The text is a number or {@code off}. */
    public TcpPorts withPlain(String text) {
        return new TcpPorts(parse("tcp_port", text), secure, true);
    }

    public TcpPorts withSecure(String text) {
        return new TcpPorts(plain, parse("tcp_port_secure", text), true);
    }

    /**
     * A server with another HTTP port than the default may be one of several on its machine, so it opens only the ports that
     * are named. A server that speaks only HTTPS must not take passwords in the clear unasked.
     */
    public TcpPorts orDefaults(int httpPort, boolean hasCertificate) {
        if (isGiven || httpPort != ServerConfig.DEFAULT_HTTP_PORT) {
            return this;
        }
        return hasCertificate
                ? new TcpPorts(OptionalInt.empty(), OptionalInt.of(DEFAULT_SECURE_PORT), false)
                : new TcpPorts(OptionalInt.of(DEFAULT_PORT), OptionalInt.empty(), false);
    }

    private static OptionalInt parse(String key, String text) {
        if (text.equals("off")) {
            return OptionalInt.empty();
        }
        if (!text.matches("[0-9]{1,5}") || Integer.parseInt(text) > 65_535) {
            throw new PenstockException(
                    ErrorCode.INVALID_CONFIG_PARAMETER,
                    "%s cannot be %s: expected a whole number from 0 to 65535, or off"
                            .formatted(key, SqlQuoting.string(text)));
        }
        return OptionalInt.of(Integer.parseInt(text));
    }
}

package dev.penstock.internal.kafka;

import static dev.penstock.internal.error.ErrorCode.NETWORK_ERROR;

import dev.penstock.internal.error.PenstockException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * Finds out whether a broker that is to be called in plain text demands TLS. Kafka's client would read the broker's
 * alert as a length, allocate 336 MiB at each try, and report only a timeout.
 */
final class TlsProbe {
    private static final int WAIT_MILLIS = 1000;

    /** ApiVersions, version 0, which any listener in plain text answers before a login. */
    private static final String REQUEST = "0000000a" + "0012" + "0000" + "00000000" + "ffff";

    private static final byte[] ALERT = {0x15, 0x03};

    private TlsProbe() {}

    static void requirePlain(String broker) {
        if (answersWithAlert(broker)) {
            throw new PenstockException(
                    NETWORK_ERROR,
                    "Kafka at " + broker + " demands TLS. Set kafka_security_protocol to ssl or sasl_ssl");
        }
    }

    /** Any other failure is for the real client to find and report. */
    private static boolean answersWithAlert(String broker) {
        int colon = broker.lastIndexOf(':');
        try (Socket socket = new Socket()) {
            socket.connect(
                    new InetSocketAddress(broker.substring(0, colon), Integer.parseInt(broker.substring(colon + 1))),
                    WAIT_MILLIS);
            socket.setSoTimeout(WAIT_MILLIS);
            socket.getOutputStream().write(HexFormat.of().parseHex(REQUEST));
            return Arrays.equals(socket.getInputStream().readNBytes(ALERT.length), ALERT);
        } catch (IOException | IllegalArgumentException e) {
            return false;
        }
    }
}

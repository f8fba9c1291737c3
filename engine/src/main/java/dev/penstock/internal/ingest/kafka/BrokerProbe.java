package dev.penstock.internal.ingest.kafka;

import static dev.penstock.spi.ErrorCode.NETWORK_ERROR;

import dev.penstock.PenstockException;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalInt;

/**
 * Checks that an address configured as PLAINTEXT is a broker that speaks plain text. If it demands TLS or is another
 * service, Kafka's client would read the start of its answer as a length, allocate that at each try (1.2 GB for {@code
 * HTTP}), and report only a timeout.
 */
final class BrokerProbe {
    private static final int WAIT_MILLIS = 1000;

    /** No further broker is tried after this long, so that a long list of silent ones holds nothing up. */
    private static final Duration DEADLINE = Duration.ofMillis(2500);

    /** ApiVersions, version 0, which any listener in plain text answers before a login. */
    private static final String REQUEST = "0000000a" + "0012" + "0000" + "00000000" + "ffff";

    private static final int LONGEST_ANSWER_BYTES = 1 << 20;
    private static final int TLS_ALERT = 0x1503;

    private BrokerProbe() {}

    /** Only the first broker that answers is checked. */
    static void requirePlain(List<String> brokers) {
        long start = System.nanoTime();
        for (String broker : brokers) {
            OptionalInt length = lengthOfAnswer(broker);
            length.ifPresent(declared -> requirePlausible(declared, broker));
            if (length.isPresent() || System.nanoTime() - start > DEADLINE.toNanos()) {
                return;
            }
        }
    }

    private static void requirePlausible(int length, String broker) {
        if (length >>> Short.SIZE == TLS_ALERT) {
            throw new PenstockException(
                    NETWORK_ERROR,
                    "Kafka at " + broker + " demands TLS. Set kafka_security_protocol to ssl or sasl_ssl");
        }
        if (length < 0 || length > LONGEST_ANSWER_BYTES) {
            throw new PenstockException(
                    NETWORK_ERROR,
                    "What answers at " + broker + " is no Kafka broker. Check the port in kafka_broker_list");
        }
    }

    /** Any failure is for the real client to find and report. */
    private static OptionalInt lengthOfAnswer(String broker) {
        int colon = broker.lastIndexOf(':');
        try (Socket socket = new Socket()) {
            socket.connect(
                    new InetSocketAddress(broker.substring(0, colon), Integer.parseInt(broker.substring(colon + 1))),
                    WAIT_MILLIS);
            socket.setSoTimeout(WAIT_MILLIS);
            socket.getOutputStream().write(HexFormat.of().parseHex(REQUEST));
            return OptionalInt.of(new DataInputStream(socket.getInputStream()).readInt());
        } catch (IOException | IllegalArgumentException e) {
            return OptionalInt.empty();
        }
    }
}

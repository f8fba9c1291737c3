package dev.penstock.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.server.testing.FakeRegistry;
import dev.penstock.server.testing.Fixture;
import java.io.IOException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A topic of one partition, and a registry with two versions of its schema. */
record AvroTopic(String name, FakeRegistry registry) implements AutoCloseable {
    /** Has the id 1. */
    static final String OLD_MESSAGE = "000000000102";

    /** Has the id 2, and markup as its city. */
    static final String NEW_MESSAGE = "000000000204063c693e";

    private static final String SCHEMA = """
            {"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"}%s]}""";

    AvroTopic() throws IOException {
        this(AbstractConsoleTest.newTopic(), new FakeRegistry());
        registry.register(1, "AVRO", SCHEMA.formatted(""), Map.of());
        registry.register(2, "AVRO", SCHEMA.formatted(", {\"name\": \"city\", \"type\": \"string\"}"), Map.of());
    }

    void requireLogin(String user, String password) {
        String expected = "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
        registry.handleWith(exchange -> {
            if (expected.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
                registry.serve(exchange);
            } else {
                FakeRegistry.reply(exchange, 401, "{}");
            }
        });
    }

    void produce(String... messagesInHex) throws IOException {
        Fixture.broker()
                .produce(Stream.of(messagesInHex)
                        .map(hex -> new ProducerRecord<byte[], byte[]>(
                                name, HexFormat.of().parseHex(hex)))
                        .toList());
    }

    @Override
    public void close() {
        registry.close();
    }
}

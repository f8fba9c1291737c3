package dev.penstock.server.cases;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.FakeRegistry;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.ProducerRecord;

/** One run of a case, in a database and a session of its own. */
final class CaseRun {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final long POLL_MILLIS = 50;

    private final String id = Fixture.uniqueName();
    private final Duration awaitTime;
    private final Sql server;
    private boolean isNative;
    private CaseSession session;

    private FakeRegistry registry;

    CaseRun(Duration awaitTime) {
        this(awaitTime, Fixture.sql());
    }

    CaseRun(Duration awaitTime, Sql node) {
        this.awaitTime = awaitTime;
        this.server = node.with("wait_end_of_query", "1");
    }

    /** The statements then go to the shared server by the native protocol. */
    CaseRun overTcp() {
        isNative = true;
        return this;
    }

    void run(String file, Case one) {
        server.run("CREATE DATABASE " + id);
        // A failure to drop is reported too, but never in place of a failed step.
        try (Cleanup cleanup = () -> server.run("DROP DATABASE " + id + " SYNC");
                CaseSession opened = isNative ? new NativeCaseSession(id) : CaseSession.overHttp(server, id)) {
            session = opened;
            for (Case.Step step : one.steps()) {
                try {
                    perform(step);
                } catch (Exception | AssertionError e) {
                    String body = String.join(" ", step.body());
                    throw new AssertionError(
                            "%s:%d (%s) %s: %s\n%s"
                                    .formatted(
                                            file,
                                            step.line(),
                                            one.name(),
                                            step.verb(),
                                            body.substring(0, Math.min(body.length(), 300)),
                                            e.getMessage()),
                            e instanceof AssertionError ? null : e);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            if (registry != null) {
                registry.close();
            }
        }
    }

    private interface Cleanup extends AutoCloseable {
        @Override
        void close();
    }

    private void perform(Case.Step step) throws IOException, InterruptedException {
        List<String> body = step.body().stream().map(this::fill).toList();
        List<String> arguments = step.arguments().stream().map(this::fill).toList();
        String text = String.join("\n", body);
        switch (step.verb()) {
            case "run" -> succeed(session.post(text));
            case "query" -> check(step, rows(session.post(text)));
            case "await" -> await(step, text);
            case "fail" -> checkRefusal(step, session.post(text));
            case "insert" -> succeed(insert(arguments, body));
            case "reject" -> checkRefusal(step, insert(arguments, body));
            case "topic" ->
                Fixture.broker()
                        .createTopic(arguments.get(0), arguments.size() > 1 ? Integer.parseInt(arguments.get(1)) : 1);
            case "produce" -> produce(arguments, body);
            case "schema" -> register(arguments, text);
            case "file" -> Fixture.writeSchemaFile(arguments.get(0), text + "\n");
            case "sleep" -> Thread.sleep(Long.parseLong(arguments.get(0)));
            default -> throw new AssertionError("unknown step: " + step.verb());
        }
    }

    private FakeRegistry registry() {
        if (registry == null) {
            registry = new FakeRegistry();
        }
        return registry;
    }

    private void register(List<String> arguments, String schema) {
        Map<String, Integer> references = arguments.stream()
                .skip(2)
                .map(reference -> reference.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> Integer.valueOf(pair[1])));
        registry()
                .register(
                        Integer.parseInt(arguments.get(0)),
                        arguments.size() > 1 ? arguments.get(1) : "AVRO",
                        schema,
                        references);
    }

    private String fill(String text) {
        String named = text.replace("${id}", id);
        if (named.contains("${registry}")) {
            named = named.replace("${registry}", registry().url());
        }
        return named.contains("${broker}")
                ? named.replace("${broker}", Fixture.broker().address())
                : named;
    }

    private List<String> rows(Answer answer) {
        return answer.succeeded()
                ? Case.trimmed(List.of(answer.text().replace(id, "${id}").split("\n", -1)))
                : List.of("error: " + answer.text().strip());
    }

    private void await(Case.Step step, String query) throws IOException, InterruptedException {
        long deadlineNanos = System.nanoTime() + awaitTime.toNanos();
        List<String> actual = rows(session.post(query));
        while (!actual.equals(step.expected()) && System.nanoTime() - deadlineNanos < 0) {
            Thread.sleep(POLL_MILLIS);
            actual = rows(session.post(query));
        }
        check(step, actual);
    }

    private Answer insert(List<String> arguments, List<String> body) throws IOException {
        String data = String.join("\n", body.subList(1, body.size()));
        if (arguments.contains("hex")) {
            return session.insert(body.get(0), unhex(data));
        }
        String text = arguments.contains("quoted") ? JSON.readValue(data, String.class) : data + "\n";
        return session.insert(body.get(0), text.getBytes(UTF_8));
    }

    private static void produce(List<String> arguments, List<String> lines) throws IOException {
        String topic = arguments.get(0);
        if (!arguments.contains("records")) {
            Fixture.broker().produce(topic, 0, lines);
            return;
        }
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (String line : lines) {
            JsonNode fields = JSON.readTree(line);
            ProducerRecord<byte[], byte[]> message = new ProducerRecord<>(
                    topic,
                    fields.path("partition").asInt(0),
                    fields.hasNonNull("timestamp") ? fields.get("timestamp").asLong() : null,
                    bytes(fields, "key"),
                    bytes(fields, "value"));
            for (Map.Entry<String, JsonNode> header : fields.path("headers").properties()) {
                JsonNode values = header.getValue();
                for (JsonNode value : values.isArray() ? values : List.of(values)) {
                    message.headers().add(header.getKey(), utf8(value));
                }
            }
            records.add(message);
        }
        Fixture.broker().produce(records);
    }

    private static byte[] bytes(JsonNode fields, String name) {
        return fields.has(name + "Hex") ? unhex(fields.get(name + "Hex").asText()) : utf8(fields.get(name));
    }

    private static byte[] utf8(JsonNode value) {
        return value == null || value.isNull() ? null : value.asText().getBytes(UTF_8);
    }

    private static byte[] unhex(String text) {
        return HexFormat.of().parseHex(text.replaceAll("\\s", ""));
    }

    private static void succeed(Answer answer) {
        if (!answer.succeeded()) {
            throw new AssertionError("error: " + answer.text().strip());
        }
    }

    /** Any error will do only if it is deliberate. */
    private static void checkRefusal(Case.Step step, Answer answer) {
        if (answer.succeeded()) {
            throw new AssertionError("expected an error, but it succeeded");
        }
        boolean any = step.arguments().contains("any") && !answer.errorName().equals("UNKNOWN_EXCEPTION");
        if (!List.of(any ? "any error" : answer.errorName()).equals(step.expected())) {
            throw mismatch(step, answer.text().strip());
        }
    }

    private static void check(Case.Step step, List<String> actual) {
        if (!actual.equals(step.expected())) {
            throw mismatch(step, String.join("\n", actual));
        }
    }

    private static AssertionError mismatch(Case.Step step, String actual) {
        String expected =
                step.expected() == null ? "no expect block" : "expected:\n" + String.join("\n", step.expected());
        return new AssertionError(expected + "\ngot:\n" + actual);
    }
}

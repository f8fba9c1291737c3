package dev.penstock.server.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;

/** Stands in for a schema registry, on loopback. Each schema is also the only version of the subject {@code of/<id>}. */
public final class FakeRegistry implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** The server caches schemas by their URL, and a later registry may get the same port. */
    private final String root = "/" + Fixture.uniqueName();

    private final HttpServer server;
    private final Map<String, String> answers = new ConcurrentHashMap<>();
    private final AtomicInteger requests = new AtomicInteger();
    private volatile HttpHandler handler = this::serve;

    public FakeRegistry() {
        this(null);
    }

    /** Serves HTTPS, if it is given a context. */
    public FakeRegistry(SSLContext tls) {
        InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try {
            server = tls == null ? HttpServer.create(address, 0) : HttpsServer.create(address, 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (server instanceof HttpsServer secure) {
            secure.setHttpsConfigurator(new HttpsConfigurator(tls));
        }
        server.createContext("/", exchange -> {
            requests.incrementAndGet();
            handler.handle(exchange);
        });
        server.start();
    }

    public String url() {
        return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + server.getAddress().getPort() + root;
    }

    public int requests() {
        return requests.get();
    }

    /** The references are the ids of other schemas, by the names that this one knows them by. */
    public void register(int id, String type, String schema, Map<String, Integer> references) {
        ObjectNode answer = JSON.createObjectNode().put("id", id).put("schema", schema);
        if (!type.equals("AVRO")) {
            answer.put("schemaType", type);
        }
        ArrayNode listed = answer.putArray("references");
        references.forEach((name, other) -> listed.addObject()
                .put("name", name)
                .put("subject", "of/" + other)
                .put("version", 1));
        answers.put(root + "/schemas/ids/" + id, answer.toString());
        answers.put(root + "/subjects/of%2F" + id + "/versions/1", answer.toString());
        answers.put(root + "/subjects/of%2F" + id + "/versions/latest", answer.toString());
    }

    /** Gives an answer of its own to one request, whose path may have a query. */
    public void answer(String request, String json) {
        answers.put(root + request, json);
    }

    /** Gives a schema that has been registered a GUID. */
    public void name(int id, UUID guid) {
        answer("/schemas/guids/" + guid, answers.get(root + "/schemas/ids/" + id));
    }

    /** Answers all later requests in another way. */
    public void handleWith(HttpHandler other) {
        handler = other;
    }

    public void serve(HttpExchange exchange) throws IOException {
        if (exchange.getRequestMethod().equals("POST")) {
            int id = 1000 + answers.size();
            register(
                    id,
                    "AVRO",
                    JSON.readTree(exchange.getRequestBody()).get("schema").asText(),
                    Map.of());
            reply(exchange, 200, "{\"id\":" + id + "}");
            return;
        }
        String answer = answers.getOrDefault(
                exchange.getRequestURI().toString(),
                answers.get(exchange.getRequestURI().getRawPath()));
        if (answer == null) {
            reply(exchange, 404, "{\"error_code\":40403,\"message\":\"Schema not found\"}");
        } else {
            reply(exchange, 200, answer);
        }
    }

    public static void reply(HttpExchange exchange, int status, String body) throws IOException {
        try (exchange) {
            byte[] bytes = body.getBytes(UTF_8);
            exchange.sendResponseHeaders(status, bytes.length);
            exchange.getResponseBody().write(bytes);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}

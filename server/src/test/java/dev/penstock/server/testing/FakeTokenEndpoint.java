package dev.penstock.server.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.Base64;
import java.util.concurrent.atomic.AtomicInteger;

/** Gives one OAuth client unsigned tokens for the scope {@code kafka read}, which last a few seconds. */
public final class FakeTokenEndpoint implements AutoCloseable {
    public static final String CLIENT = "loader";
    public static final String SECRET = "oauth-hush";

    private static final int LIFETIME_SECONDS = 4;

    private final HttpServer server;
    private final AtomicInteger issued = new AtomicInteger();

    public FakeTokenEndpoint() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/token", this::answer);
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/token";
    }

    public int issued() {
        return issued.get();
    }

    private void answer(HttpExchange exchange) throws IOException {
        String login = Base64.getEncoder().encodeToString((CLIENT + ":" + SECRET).getBytes(UTF_8));
        boolean known = ("Basic " + login).equals(exchange.getRequestHeaders().getFirst("Authorization"))
                && new String(exchange.getRequestBody().readAllBytes(), UTF_8)
                        .equals("grant_type=client_credentials&scope=kafka+read");
        byte[] body = (known ? grant() : "{\"error\":\"invalid_client\"}").getBytes(UTF_8);
        exchange.sendResponseHeaders(known ? 200 : 401, body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
    }

    private String grant() {
        issued.incrementAndGet();
        String claims =
                "{\"sub\":\"%s\",\"exp\":%d}".formatted(CLIENT, Instant.now().getEpochSecond() + LIFETIME_SECONDS + 1);
        return "{\"access_token\":\"%s.%s.\",\"expires_in\":%d}"
                .formatted(encoded("{\"alg\":\"none\"}"), encoded(claims), LIFETIME_SECONDS);
    }

    private static String encoded(String json) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(json.getBytes(UTF_8));
    }

    @Override
    public void close() {
        server.stop(0);
    }
}

package dev.penstock.server.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/** Sends statements over HTTP, each with the same parameters. It shares no code with the product's client. */
public record Sql(URI url, Map<String, String> parameters) {
    public static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    public Sql(URI url) {
        this(url, Map.of());
    }

    public Sql with(String name, String value) {
        Map<String, String> more = new LinkedHashMap<>(parameters);
        more.put(name, value);
        return new Sql(url, more);
    }

    /** Returns the result without its last newline, and fails the test on an error. */
    public String run(String statement) {
        Answer answer = post(statement);
        if (!answer.succeeded()) {
            throw new AssertionError(statement + "\n" + answer.text());
        }
        String text = answer.text();
        return text.endsWith("\n") ? text.substring(0, text.length() - 1) : text;
    }

    public Answer post(String body) {
        return post(body.getBytes(UTF_8));
    }

    public Answer post(byte[] body) {
        return send(request().POST(HttpRequest.BodyPublishers.ofByteArray(body)));
    }

    /** A GET with the parameters, to adjust and then {@link #send}. */
    public HttpRequest.Builder request() {
        String query = parameters.entrySet().stream()
                .map(entry -> entry.getKey() + "=" + URLEncoder.encode(entry.getValue(), UTF_8))
                .collect(joining("&"));
        return HttpRequest.newBuilder(url.resolve("/?" + query)).timeout(TIMEOUT);
    }

    /** Throws UncheckedIOException if the server is not there, or hangs up. */
    public static Answer send(HttpRequest.Builder request) {
        return send(HTTP, request);
    }

    static Answer send(HttpClient client, HttpRequest.Builder request) {
        try {
            HttpResponse<String> response = client.send(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8));
            return new Answer(response.statusCode(), response.headers(), response.body());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}

package dev.penstock.benchmarks.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.math.Quantiles;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;

/** The HTTP interface of a Penstock or a ClickHouse. */
public class Endpoint {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final String name;
    private final URI url;

    public Endpoint(String name, URI url) {
        this.name = name;
        this.url = url;
    }

    public String name() {
        return name;
    }

    public URI url() {
        return url;
    }

    /** Returns the result as TabSeparated. */
    public String run(String statement) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(url).POST(HttpRequest.BodyPublishers.ofString(statement)), statement);
    }

    /** Runs a statement on a thread of its own. */
    public CompletableFuture<String> start(String statement) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return run(statement);
                    } catch (IOException | InterruptedException e) {
                        throw new CompletionException(e);
                    }
                },
                task -> new Thread(task).start());
    }

    public long count(String query) throws IOException, InterruptedException {
        return Long.parseLong(run(query));
    }

    /** The result as it arrives. One that breaks off fails the stream. */
    public Stream<String> lines(String query) throws IOException, InterruptedException {
        return HTTP.send(
                        HttpRequest.newBuilder(url)
                                .POST(HttpRequest.BodyPublishers.ofString(query))
                                .build(),
                        HttpResponse.BodyHandlers.ofLines())
                .body();
    }

    public void insert(String statement, List<byte[]> data) throws IOException, InterruptedException {
        send(
                HttpRequest.newBuilder(url.resolve("/?query=" + URLEncoder.encode(statement, UTF_8)))
                        .POST(HttpRequest.BodyPublishers.ofByteArrays(data)),
                statement);
    }

    public String get(String path) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(url.resolve(path)), path);
    }

    /** The median of some runs. */
    public double millis(String query, int runs) throws IOException, InterruptedException {
        double[] millis = new double[runs];
        for (int i = 0; i < runs; i++) {
            long start = System.nanoTime();
            run(query);
            millis[i] = (System.nanoTime() - start) / 1e6;
        }
        return Quantiles.median().compute(millis);
    }

    private String send(HttpRequest.Builder request, String subject) throws IOException, InterruptedException {
        HttpResponse<String> response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200) {
            throw new IOException(name + " failed on " + subject + "\n" + response.body());
        }
        return response.body().strip();
    }
}

package dev.penstock.sandbox;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** SeaweedFS as an S3 server with one bucket, in a process of its own that ends with this one at the latest. */
public final class S3Sandbox implements Closeable {
    public static final String BUCKET = "penstock";
    public static final String ACCESS_KEY = "sandbox-key";
    public static final String SECRET_KEY = "sandbox-s3cr3t";

    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final String IDENTITIES = """
            {"identities": [{"name": "sandbox", "credentials": [{"accessKey": "%s", "secretKey": "%s"}],
              "actions": ["Admin", "Read", "Write", "List"]}]}""".formatted(ACCESS_KEY, SECRET_KEY);

    /** The shell kills the server once its own input ends, which happens however this process ends. */
    private static final String WATCHDOG = "\"$@\" & read line; kill -9 $!; wait";

    private final Process shell;
    private final URI url;

    private S3Sandbox(Process shell, URI url) {
        this.shell = shell;
        this.url = url;
    }

    /**
     * Returns once objects can be written.
     *
     * @param weed the program of SeaweedFS
     */
    public static S3Sandbox start(Path weed, Path directory) throws IOException {
        Path root = Files.createDirectories(directory).toAbsolutePath();
        Map<String, Integer> ports = freePorts();
        List<String> command = new ArrayList<>(List.of(
                "sh",
                "-c",
                WATCHDOG,
                "sh",
                weed.toAbsolutePath().toString(),
                "server",
                "-s3",
                "-dir=" + root,
                "-ip=" + Loopback.HOST,
                "-ip.bind=" + Loopback.HOST,
                "-master.telemetry=false",
                "-master.peers=none",
                "-master.volumeSizeLimitMB=1024",
                "-volume.max=100",
                "-filer.localSocket=filer.sock",
                "-s3.localSocket=s3.sock",
                "-s3.port.iceberg=0",
                "-s3.config=" + Files.writeString(root.resolve("identities.json"), IDENTITIES)));
        ports.forEach((flag, port) -> command.add("-" + flag + "=" + port));
        Path log = root.resolve("weed.log");
        Process shell = new ProcessBuilder(command)
                .directory(root.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        S3Sandbox sandbox = new S3Sandbox(shell, URI.create("http://" + Loopback.HOST + ":" + ports.get("s3.port")));
        try {
            sandbox.awaitBucket(URI.create("http://" + Loopback.HOST + ":" + ports.get("filer.port")), log);
            return sandbox;
        } catch (IOException e) {
            sandbox.close();
            throw e;
        }
    }

    private static Map<String, Integer> freePorts() throws IOException {
        Map<String, ServerSocket> reserved = new LinkedHashMap<>();
        for (String service : List.of("master", "volume", "filer", "s3")) {
            reserved.put(service + ".port", Loopback.reserve("SeaweedFS", 0));
            reserved.put(service + ".port.grpc", Loopback.reserve("SeaweedFS", 0));
        }
        Map<String, Integer> ports = new LinkedHashMap<>();
        for (Map.Entry<String, ServerSocket> socket : reserved.entrySet()) {
            ports.put(socket.getKey(), socket.getValue().getLocalPort());
            socket.getValue().close();
        }
        return ports;
    }

    /** A bucket is a directory of the filer. Writing a file there creates it, and shows that the volumes work. */
    private void awaitBucket(URI filer, Path log) throws IOException {
        HttpClient client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        URI probe = filer.resolve("/buckets/" + BUCKET + "/probe");
        Instant deadline = Instant.now().plus(PATIENCE);
        try {
            for (HttpRequest.Builder request : List.of(
                    HttpRequest.newBuilder(probe).PUT(HttpRequest.BodyPublishers.ofString("probe")),
                    HttpRequest.newBuilder(probe).DELETE(),
                    HttpRequest.newBuilder(url.resolve("/status")))) {
                while (!succeeds(client, request.timeout(PATIENCE).build())) {
                    if (Instant.now().isAfter(deadline)) {
                        throw new IOException("SeaweedFS did not start. See " + log);
                    }
                    Thread.sleep(100);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while SeaweedFS was starting");
        }
    }

    private static boolean succeeds(HttpClient client, HttpRequest request) throws InterruptedException {
        try {
            return client.send(request, HttpResponse.BodyHandlers.discarding()).statusCode() < 300;
        } catch (IOException e) {
            return false;
        }
    }

    /** The service, without a bucket. */
    public URI url() {
        return url;
    }

    /** A value for a table's setting {@code disk}, at the URL of a prefix that ends with a slash. */
    public static String disk(String endpoint) {
        return "disk(type = s3, endpoint = '%s', access_key_id = '%s', secret_access_key = '%s')"
                .formatted(endpoint, ACCESS_KEY, SECRET_KEY);
    }

    /** The URL of a key, or of a prefix, in the bucket. */
    public String urlOf(String key) {
        return url + "/" + BUCKET + "/" + key;
    }

    @Override
    public void close() throws IOException {
        shell.getOutputStream().close();
        shell.onExit().join();
    }
}

package dev.penstock.benchmarks.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.penstock.benchmarks.workload.Messages;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** A schema registry that answers every id with the schema of the Avro workload. */
public final class Registry implements AutoCloseable {
    private final HttpServer server;

    public Registry() throws IOException {
        byte[] answer = ("{\"schema\":\"" + Messages.AVRO_SCHEMA.replace("\"", "\\\"") + "\"}").getBytes(UTF_8);
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, answer.length);
                exchange.getResponseBody().write(answer);
            }
        });
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}

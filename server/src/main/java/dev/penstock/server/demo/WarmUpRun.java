package dev.penstock.server.demo;

import dev.penstock.server.PenstockServer;
import dev.penstock.server.client.ServerConnection;
import dev.penstock.server.config.ServerConfig;
import java.io.IOException;
import java.util.List;

/**
 * Starts a server in a temporary directory and runs a few statements, so that the JVM loads the classes that every
 * server needs.
 */
public final class WarmUpRun {
    private static final List<String> WRITES = List.of(
            "CREATE TABLE t (k LowCardinality(String), n UInt64, at DateTime) ENGINE = MergeTree PARTITION BY toDate(at) ORDER BY (k, n)",
            "INSERT INTO t FORMAT JSONEachRow {\"k\":\"a\",\"n\":1,\"at\":\"2026-03-01 10:00:00\"}");
    private static final List<String> READS = List.of(
            "SELECT k, count(), sum(n) FROM t WHERE n > 0 GROUP BY k ORDER BY k LIMIT 1",
            "SELECT count() FROM system.parts WHERE active");

    private WarmUpRun() {}

    /** The second start reads what the first has stored. */
    public static void run() throws IOException {
        try (TemporaryDirectory directory = new TemporaryDirectory()) {
            ServerConfig config = ServerConfig.defaults()
                    .withDataDirectory(directory.resolve("server"))
                    .withHttpPort(0);
            serve(config, WRITES);
            serve(config, READS);
        }
    }

    private static void serve(ServerConfig config, List<String> statements) throws IOException {
        try (PenstockServer server = PenstockServer.start(config);
                ServerConnection connection = Demo.connect(server.url())) {
            for (String statement : statements) {
                connection.query(statement);
            }
        }
    }
}

package dev.penstock.server.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.PenstockServer;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Fifty tables on an empty topic, a missing one and a broker that never answers go away when they are told to. */
@Tag("slow")
@Tag("soak")
class IdleTablesTest {
    private static final int TABLES = 50;

    private final Broker broker = Fixture.broker();
    private final String name = Fixture.uniqueName();

    @TempDir
    Path directory;

    @Test
    void dropAndShutdownReturnAndLeaveNoThreads() throws IOException {
        broker.createTopic(name, 1);
        try (ServerSocket mute = new ServerSocket(0, 1000, InetAddress.getLoopbackAddress())) {
            long startNanos;
            try (PenstockServer server =
                    PenstockServer.start(ServerConfig.defaults().withHttpPort(0).withDataDirectory(directory))) {
                Sql sql = new Sql(server.url());
                createTables(sql, mute);
                startNanos = System.nanoTime();
                sql.run("DROP DATABASE " + name);
                report("DROP", startNanos);
                createTables(sql, mute);
                startNanos = System.nanoTime();
            }
            report("Shutdown", startNanos);
        }
    }

    private void createTables(Sql sql, ServerSocket mute) {
        sql.run("CREATE DATABASE " + name);
        Sql database = sql.with("database", name);
        database.run("CREATE TABLE target (n UInt8) ENGINE = Null");
        for (int i = 0; i < TABLES; i++) {
            database.run("CREATE TABLE q%d (n UInt8) ENGINE = Kafka('%s', '%s', '%s', 'CSV')"
                    .formatted(
                            i,
                            i % 3 == 0 ? "127.0.0.1:" + mute.getLocalPort() : broker.address(),
                            i % 3 == 1 ? name + "_missing" : name,
                            name + i));
            database.run("CREATE MATERIALIZED VIEW v%d TO target AS SELECT n FROM q%1$d".formatted(i));
        }
        database.run("SYSTEM SYNC KAFKA q47");
        assertThat(ownThreads()).hasSizeGreaterThan(TABLES);
    }

    private void report(String what, long startNanos) {
        System.out.printf("%s returned after %d ms%n", what, (System.nanoTime() - startNanos) / 1_000_000);
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(ownThreads()).isEmpty());
    }

    /** The threads of a table and of its clients all have its database, or its group, in their names. */
    private List<String> ownThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(thread -> thread.contains(name))
                .toList();
    }
}

package dev.penstock.server.testing;

import dev.penstock.sandbox.KafkaSandbox;
import dev.penstock.server.PenstockServer;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.config.TcpPorts;
import dev.penstock.spi.QueryLimits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import org.eclipse.jetty.util.IO;

/**
 * One server and one broker for all the tests of a JVM, each started on first use. Tests keep out of each other's way
 * by naming their databases, topics and groups with {@link #uniqueName}.
 */
public final class Fixture {
    private static final long QUERY_MEMORY_BYTES = 1L << 30;

    private static Path directory;
    private static PenstockServer server;
    private static KafkaSandbox kafka;
    private static Broker broker;

    private Fixture() {}

    public static synchronized PenstockServer server() {
        if (server == null) {
            try {
                server = PenstockServer.start(ServerConfig.defaults()
                        .withHttpPort(0)
                        .withTcpPorts(TcpPorts.NOT_GIVEN.withPlain("0"))
                        .withDataDirectory(directory().resolve("server"))
                        .withQueries(new QueryLimits(QUERY_MEMORY_BYTES))
                        .withBackupDirectory(backupDirectory()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return server;
    }

    public static synchronized Broker broker() {
        if (broker == null) {
            try {
                kafka = KafkaSandbox.start(directory().resolve("kafka"), 0);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            broker = new Broker(kafka.address());
        }
        return broker;
    }

    public static synchronized Path backupDirectory() throws IOException {
        return directory().resolve("backups");
    }

    public static synchronized Path schemaDirectory() throws IOException {
        return directory().resolve("server/format_schemas");
    }

    /** Puts a file among the shared server's schemas. */
    public static synchronized void writeSchemaFile(String name, String text) throws IOException {
        Path file = schemaDirectory().resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }

    /** A client of the shared server, with no database and no session. */
    public static Sql sql() {
        return new Sql(server().url());
    }

    /** Creates a database on the shared server, and returns its name. */
    public static String newDatabase() {
        String name = uniqueName();
        sql().run("CREATE DATABASE " + name);
        return name;
    }

    public static String uniqueName() {
        return "c" + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong(), 10);
    }

    private static Path directory() throws IOException {
        if (directory == null) {
            directory = Files.createTempDirectory("penstock-tests-");
            Runtime.getRuntime().addShutdownHook(new Thread(Fixture::stop));
        }
        return directory;
    }

    private static synchronized void stop() {
        try (KafkaSandbox sandbox = kafka;
                Broker client = broker) {
            if (server != null) {
                server.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            IO.delete(directory);
        }
    }
}

package dev.penstock.server.cluster;

import dev.penstock.server.peer.ClusterSecret;
import dev.penstock.server.testing.ChildProcess;
import dev.penstock.server.testing.TestCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.eclipse.jetty.util.IO;

/** A program in a JVM of its own, which is started again and again with the same arguments. */
final class Service implements AutoCloseable {
    private final Path directory;
    private final Class<?> program;
    private final String[] arguments;
    private final StringBuilder earlierErrors = new StringBuilder();
    private volatile ChildProcess process;

    Service(Path directory, Class<?> program, String... arguments) throws IOException {
        this.directory = Files.createDirectories(directory);
        this.program = program;
        this.arguments = arguments;
        start();
    }

    /** A port that is free now, from below the range that the system gives to outgoing connections. */
    static int freePort() {
        while (true) {
            try (ServerSocket socket = new ServerSocket(
                    ThreadLocalRandom.current().nextInt(20_000, 32_000), 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                // Another is drawn.
            }
        }
    }

    void start() throws IOException {
        if (process != null) {
            earlierErrors.append(process.errors());
            IO.delete(directory.resolve("tmp"));
        }
        process = ChildProcess.start(directory, Map.of(ClusterSecret.VARIABLE, TestCluster.SECRET), program, arguments);
    }

    ChildProcess process() {
        return process;
    }

    Path directory() {
        return directory;
    }

    String log() {
        return earlierErrors + process.errors();
    }

    @Override
    public void close() {
        process.kill();
    }
}

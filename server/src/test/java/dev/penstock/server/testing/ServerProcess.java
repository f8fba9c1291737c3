package dev.penstock.server.testing;

import dev.penstock.server.cli.Main;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;

/** {@code penstock server} in a JVM of its own, on a free port. One started on the same directory finds its data. */
public final class ServerProcess implements AutoCloseable {
    private final ChildProcess process;

    private ServerProcess(ChildProcess process) {
        this.process = process;
    }

    /** Returns at once. The server's data directory is {@code data} under the given one. */
    public static ServerProcess start(Path directory) throws IOException {
        return new ServerProcess(ChildProcess.start(directory, "server", "--http-port", "0", "--data-dir", "data"));
    }

    public static ServerProcess start(Path directory, String jvmFlags) throws IOException {
        return new ServerProcess(ChildProcess.start(
                directory,
                Map.of("JAVA_TOOL_OPTIONS", jvmFlags),
                Main.class,
                "server",
                "--http-port",
                "0",
                "--data-dir",
                "data"));
    }

    public long pid() {
        return process.pid();
    }

    /** Waits for the ready line, and returns a client. */
    public Sql awaitReady() {
        return new Sql(URI.create(process.awaitOutput("is ready at (\\S+) ")));
    }

    /** Sends SIGTERM and returns the exit code, which is 0 only if the server stopped cleanly and in time. */
    public int terminate() {
        return process.terminate();
    }

    /** Sends SIGKILL and returns once the process is gone. */
    public void kill() {
        process.kill();
    }

    public String log() {
        return process.errors();
    }

    @Override
    public void close() {
        process.close();
    }
}

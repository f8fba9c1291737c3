package dev.penstock.server.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.cli.Main;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A {@code penstock} command in a JVM of its own, from the tests' class path. Closing kills it if it still runs. */
public final class ChildProcess implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Process process;
    private final Path output;
    private final Path errors;

    private ChildProcess(Process process, Path output, Path errors) {
        this.process = process;
        this.output = output;
        this.errors = errors;
    }

    /**
     * Starts the command.
     *
     * @param directory its working directory. It also takes the output, and the native libraries that a killed JVM
     *     leaves behind
     */
    public static ChildProcess start(Path directory, String... arguments) throws IOException {
        return start(directory, Map.of(), Main.class, arguments);
    }

    /** Starts any program of the class path, with some more variables in its environment. */
    public static ChildProcess start(
            Path directory, Map<String, String> environment, Class<?> program, String... arguments) throws IOException {
        Path output = Files.createTempFile(directory, "output-", ".txt");
        Path errors = Files.createTempFile(directory, "errors-", ".txt");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                // The tests' own JVM verifies the same classes.
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-BytecodeVerificationRemote",
                "-Djava.io.tmpdir=" + Files.createDirectories(directory.resolve("tmp")),
                "-cp",
                System.getProperty("java.class.path")));
        if (Runtime.version().feature() >= 23) {
            command.add("--sun-misc-unsafe-memory-access=allow");
        }
        command.add(program.getName());
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(environment);
        Process process = builder.directory(directory.toFile())
                .redirectOutput(output.toFile())
                .redirectError(errors.toFile())
                .start();
        process.getOutputStream().close();
        return new ChildProcess(process, output, errors);
    }

    /** Waits for the pattern on standard output and returns its first group. Fails at once if the process ends. */
    public String awaitOutput(String pattern) {
        Pattern expected = Pattern.compile(pattern);
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(20))
                .until(() -> !process.isAlive() || expected.matcher(output()).find());
        Matcher match = expected.matcher(output());
        if (!match.find()) {
            throw new AssertionError("The process exited with " + process.exitValue() + "\n" + output() + errors());
        }
        return match.group(1);
    }

    public int awaitExit() {
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(20)).until(() -> !process.isAlive());
        return process.exitValue();
    }

    /** Sends SIGTERM and returns the exit code. */
    public int terminate() {
        process.destroy();
        return awaitExit();
    }

    /** Sends SIGKILL and returns once the process is gone. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Sends a signal such as STOP. */
    public void signal(String name) throws IOException {
        new ProcessBuilder("bash", "-c", "kill -" + name + " " + process.pid())
                .start()
                .onExit()
                .join();
    }

    public long pid() {
        return process.pid();
    }

    public String output() {
        return read(output);
    }

    public String errors() {
        return read(errors);
    }

    @Override
    public void close() {
        kill();
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

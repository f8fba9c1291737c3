package dev.penstock.server.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A server in a JVM of its own, so that it can really be killed. */
final class NodeProcess implements AutoCloseable {
    private static final Pattern READY = Pattern.compile("is ready at (\\S+) ");
    private static final Duration START_TIMEOUT = Duration.ofMinutes(2);

    private final String name;
    private final Path log;
    private final List<String> command = new ArrayList<>();
    private Process process;

    NodeProcess(String name, Path directory, String keeper, Class<?> program) throws IOException {
        this.name = name;
        this.log = Files.createDirectories(directory).resolve("log");
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(flag -> flag.startsWith("--") || flag.startsWith("-XX:"))
                .forEach(command::add);
        command.addAll(List.of(
                "-Djava.io.tmpdir=" + directory, "-cp", System.getProperty("java.class.path"), program.getName()));
        command.addAll(List.of(
                "server",
                "--http-port",
                "0",
                "--data-dir",
                directory.resolve("data").toString()));
        command.addAll(List.of("--keeper", keeper, "--cluster", "my_cluster", "--shard", "01", "--replica", name));
        this.process = launch();
    }

    private Process launch() throws IOException {
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    String name() {
        return name;
    }

    /** Empty while it is dead or still starting. */
    Optional<URI> url() throws IOException {
        Matcher ready = READY.matcher(new String(Files.readAllBytes(log), UTF_8));
        return process.isAlive() && ready.find() ? Optional.of(URI.create(ready.group(1))) : Optional.empty();
    }

    URI awaitReady() throws IOException, InterruptedException {
        long deadlineNanos = System.nanoTime() + START_TIMEOUT.toNanos();
        while (url().isEmpty()) {
            if (process.waitFor(100, TimeUnit.MILLISECONDS) || System.nanoTime() - deadlineNanos > 0) {
                throw new IOException(
                        "Replica " + name + " did not start: " + new String(Files.readAllBytes(log), UTF_8));
            }
        }
        return url().orElseThrow();
    }

    void restart() throws IOException {
        process = launch();
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }
}

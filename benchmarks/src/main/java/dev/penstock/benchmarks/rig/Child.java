package dev.penstock.benchmarks.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A process that ends with the benchmark. Its output goes to a file. */
public final class Child implements AutoCloseable {
    private static final Duration LONGEST_START = Duration.ofMinutes(10);
    private static final double TICKS_PER_SECOND = 100;

    private final Process process;
    private final Path log;

    Child(List<String> command, Map<String, String> environment, Path log) throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().putAll(environment);
        this.log = log;
        this.process = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    }

    /** Returns the pattern's first group. */
    String awaitOutput(String pattern) throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(LONGEST_START);
        while (process.isAlive() && Instant.now().isBefore(deadline)) {
            Matcher matcher = Pattern.compile(pattern).matcher(Files.readString(log));
            if (matcher.find()) {
                return matcher.group(1);
            }
            Thread.sleep(10);
        }
        throw new IOException("A process did not start:\n" + Files.readString(log));
    }

    void awaitSuccess() throws IOException, InterruptedException {
        if (process.waitFor() != 0) {
            throw new IOException("A process failed:\n" + Files.readString(log));
        }
    }

    public double cpuSeconds() throws IOException {
        String stat = Files.readString(proc("stat"));
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        return (Long.parseLong(fields[11]) + Long.parseLong(fields[12])) / TICKS_PER_SECOND;
    }

    public double peakMebibytes() throws IOException {
        return number("status", "VmHWM") / 1024.0;
    }

    public double residentMebibytes() throws IOException {
        return number("status", "VmRSS") / 1024.0;
    }

    public long threadCount() throws IOException {
        return number("status", "Threads");
    }

    /** From files and sockets, whether or not they were cached. */
    public long readBytes() throws IOException {
        return number("io", "rchar");
    }

    public long openFileCount() throws IOException {
        try (Stream<Path> files = Files.list(proc("fd"))) {
            return files.count();
        }
    }

    private long number(String file, String name) throws IOException {
        return Long.parseLong(Pattern.compile(name + ":\\s*(\\d+)")
                .matcher(Files.readString(proc(file)))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1));
    }

    private Path proc(String file) {
        return Path.of("/proc", String.valueOf(process.pid()), file);
    }

    /** As SIGKILL does. */
    public void kill() throws InterruptedException {
        process.destroyForcibly().waitFor();
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().completeOnTimeout(process, 20, TimeUnit.SECONDS).join().destroyForcibly();
    }
}

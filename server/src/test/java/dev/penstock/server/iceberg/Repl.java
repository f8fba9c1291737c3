package dev.penstock.server.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A reader in a process of its own, which answers each line with a line of JSON, and ends when its input does. */
final class Repl implements AutoCloseable {
    static final ObjectMapper JSON = new ObjectMapper();

    private static final long PATIENCE_MINUTES = 5;

    private final Process process;
    private final Path log;

    Repl(List<String> command, Path directory) throws IOException {
        log = Files.createTempFile(directory, "reader-", ".log");
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(directory.toFile()).redirectError(log.toFile());
        builder.environment().putAll(Map.of("AWS_EC2_METADATA_DISABLED", "true", "SPARK_LOCAL_IP", "127.0.0.1"));
        process = builder.start();
    }

    static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(json, e);
        }
    }

    /** Fails the test on an error. */
    JsonNode ask(String line) {
        JsonNode answer = attempt(line);
        assertThat(answer.get("error")).as(line).isNull();
        return answer;
    }

    String errorOf(String line) {
        return attempt(line).path("error").asText();
    }

    private JsonNode attempt(String line) {
        try {
            process.outputWriter(UTF_8)
                    .append(line.replace('\n', ' '))
                    .append('\n')
                    .flush();
            String answer = CompletableFuture.supplyAsync(
                            () -> process.inputReader(UTF_8).lines().findFirst().orElse(""))
                    .completeOnTimeout("", PATIENCE_MINUTES, TimeUnit.MINUTES)
                    .join();
            assertThat(answer)
                    .withFailMessage("No answer to %s%n%s", line, Files.readString(log))
                    .isNotEmpty();
            return parse(answer);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}

package dev.penstock.server.node;

import dev.penstock.internal.Engine;
import dev.penstock.internal.EngineOptions;
import dev.penstock.server.http.HttpInterface;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** An engine that answers over HTTP. */
public final class PenstockServer implements AutoCloseable {
    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(10);

    private final Engine engine;
    private final HttpInterface http;

    private PenstockServer(Engine engine, HttpInterface http) {
        this.engine = engine;
        this.http = http;
    }

    /**
     * Returns once statements are answered.
     *
     * @throws BindException if the port is taken, and then the data directory has not been touched
     */
    public static PenstockServer start(ServerConfig config) throws IOException {
        HttpInterface http = HttpInterface.bind(config.httpPort(), IDLE_TIMEOUT);
        Engine engine = null;
        try {
            Path directory = Files.createDirectories(config.dataDirectory().toAbsolutePath());
            engine = Engine.open(new EngineOptions(directory, config.queryMemoryBytes(), config.macros()));
            http.serve(engine::execute, directory);
            return new PenstockServer(engine, http);
        } catch (IOException | RuntimeException e) {
            http.close();
            if (engine != null) {
                engine.close();
            }
            throw e;
        }
    }

    public URI url() {
        return http.url();
    }

    public Engine engine() {
        return engine;
    }

    /** Commits what is open. It takes no longer than the engine's close, and one second. */
    @Override
    public void close() {
        try (http) {
            http.drain(engine::close);
        }
    }
}

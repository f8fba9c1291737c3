package dev.penstock.server.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.Engine;
import dev.penstock.server.http.PageProvider;
import dev.penstock.server.http.TextResponse;
import dev.penstock.spi.User;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.jvm.JvmGarbageCollectorMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmThreadsMetrics;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.eclipse.jetty.http.HttpStatus;

/** The routes {@code /metrics} and {@code /ready}. */
public final class MonitoringPages implements PageProvider {
    private static final String PLAIN = "text/plain; charset=UTF-8";

    private final Engine engine;

    /** Not the default one, since a JVM may hold several servers. */
    private final PrometheusRegistry registry = new PrometheusRegistry();

    public MonitoringPages(Engine engine) {
        this.engine = engine;
        registry.register(new EngineMetrics(engine));
        JvmMemoryMetrics.builder().register(registry);
        JvmGarbageCollectorMetrics.builder().register(registry);
        JvmThreadsMetrics.builder().register(registry);
        ProcessMetrics.builder().register(registry);
    }

    @Override
    public Optional<TextResponse> find(String path, User user) {
        return switch (path) {
            case "/metrics" -> Optional.of(metrics(user));
            case "/ready" -> Optional.of(readiness());
            default -> Optional.empty();
        };
    }

    private TextResponse metrics(User user) {
        engine.requireMonitoring(user);
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            PrometheusTextFormatWriter.create().write(text, registry.scrape());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return TextResponse.of(HttpStatus.OK_200, PrometheusTextFormatWriter.CONTENT_TYPE, text.toString(UTF_8));
    }

    private TextResponse readiness() {
        return engine.unreadiness()
                .map(reason -> TextResponse.of(HttpStatus.SERVICE_UNAVAILABLE_503, PLAIN, reason + ".\n"))
                .orElseGet(() -> TextResponse.of(HttpStatus.OK_200, PLAIN, "Ok.\n"));
    }
}

package dev.penstock.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.server.http.Page;
import dev.penstock.server.http.PageProvider;
import dev.penstock.spi.User;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpStatus;

/** Serves the console from the class path. Its files hold no data, so they need no credentials. */
public final class ConsoleFiles implements PageProvider {
    private static final Pattern FILE = Pattern.compile("/console/([a-z-]+\\.(js|css|svg))");
    private static final String OWN = "/dev/penstock/server/console/";
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";

    private static final Map<String, String> LIBRARIES =
            Map.of("uplot.js", UPLOT + "uPlot.esm.js", "uplot.css", UPLOT + "uPlot.min.css");

    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    /** Nothing inline and nothing from elsewhere. With Trusted Types and no policy, no string can become markup. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'; trusted-types 'none'";

    @Override
    public Optional<Page> find(String path, User user) {
        if (path.equals("/")) {
            return read(OWN + "index.html", "html");
        }
        Matcher file = FILE.matcher(path);
        return file.matches()
                ? read(LIBRARIES.getOrDefault(file.group(1), OWN + file.group(1)), file.group(2))
                : Optional.empty();
    }

    private static Optional<Page> read(String resource, String extension) {
        try (InputStream content = ConsoleFiles.class.getResourceAsStream(resource)) {
            if (content == null) {
                return Optional.empty();
            }
            Map<String, String> headers = Map.of(
                    "Content-Type",
                    TYPES.get(extension) + "; charset=UTF-8",
                    "Content-Security-Policy",
                    POLICY,
                    "X-Content-Type-Options",
                    "nosniff",
                    "Cache-Control",
                    "no-cache",
                    "Vary",
                    "Accept");
            return Optional.of(new Page(HttpStatus.OK_200, headers, new String(content.readAllBytes(), UTF_8)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

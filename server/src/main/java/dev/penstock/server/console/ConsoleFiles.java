package dev.penstock.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.server.http.PageProvider;
import dev.penstock.server.http.TextResponse;
import dev.penstock.spi.User;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpStatus;

/** Serves the console and its libraries from the class path. They hold no data, so they need no credentials. */
public final class ConsoleFiles implements PageProvider {
    private static final Pattern OWN_FILE = Pattern.compile("/console/((?:[a-z-]+/)?[a-z-]+\\.(js|css|svg))");
    private static final Pattern LIBRARY_FILE =
            Pattern.compile("/console/lib/((?:\\w[\\w.-]*/){2,3}\\w[\\w.-]*\\.(js|css))");
    private static final Pattern LIBRARY_LINK = Pattern.compile("lib/([\\w-]+)/\\{version}");
    private static final Pattern VERSION = Pattern.compile("(?m)^version=(.+)$");
    private static final String OWN = "/dev/penstock/server/console/";
    private static final String WEBJARS = "/META-INF/resources/webjars/";

    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    private static final String NEVER_CACHED = "no-store";

    /** A library's address has its version. */
    private static final String ALWAYS_CACHED = "max-age=31536000, immutable";

    /**
     * Nothing from elsewhere, and nothing inline without the page's nonce, which only the import map and the editor's
     * style sheet have. With Trusted Types and no policy, no string can become markup.
     */
    private static final String POLICY = "default-src 'none'; script-src %1$s; style-src %1$s; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'; trusted-types 'none'";

    private final String index = LIBRARY_LINK
            .matcher(read(OWN + "index.html").orElseThrow())
            .replaceAll(link -> "lib/$1/" + version(link.group(1)));

    @Override
    public Optional<TextResponse> find(String path, User user) {
        if (path.equals("/")) {
            String nonce = UUID.randomUUID().toString();
            return Optional.of(
                    page(index.replace("{nonce}", nonce), "html", NEVER_CACHED, "'self' 'nonce-" + nonce + "'"));
        }
        return file(OWN_FILE.matcher(path), OWN, NEVER_CACHED)
                .or(() -> file(LIBRARY_FILE.matcher(path), WEBJARS, ALWAYS_CACHED));
    }

    private static Optional<TextResponse> file(Matcher path, String directory, String caching) {
        return path.matches()
                ? read(directory + path.group(1)).map(text -> page(text, path.group(2), caching, "'self'"))
                : Optional.empty();
    }

    private static TextResponse page(String text, String extension, String caching, String sources) {
        Map<String, String> headers = Map.of(
                "Content-Type",
                TYPES.get(extension) + "; charset=UTF-8",
                "Content-Security-Policy",
                POLICY.formatted(sources),
                "X-Content-Type-Options",
                "nosniff",
                "Cache-Control",
                caching,
                "Vary",
                "Accept");
        return new TextResponse(HttpStatus.OK_200, headers, text);
    }

    private static String version(String webJar) {
        return read("/META-INF/maven/org.webjars.npm/" + webJar + "/pom.properties")
                .flatMap(properties -> VERSION.matcher(properties).results().findFirst())
                .orElseThrow(() -> new IllegalStateException("The class path lacks the WebJar " + webJar))
                .group(1);
    }

    private static Optional<String> read(String resource) {
        try (InputStream content = ConsoleFiles.class.getResourceAsStream(resource)) {
            return content == null ? Optional.empty() : Optional.of(new String(content.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

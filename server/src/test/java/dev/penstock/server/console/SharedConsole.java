package dev.penstock.server.console;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.penstock.server.PenstockServer;
import dev.penstock.server.access.AccessConfig;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.spi.Account;
import dev.penstock.spi.PasswordHash;
import dev.penstock.spi.QueryLimits;
import dev.penstock.spi.User;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.commons.codec.digest.DigestUtils;
import org.eclipse.jetty.util.IO;

/** One browser and one server for all the console's tests of a JVM. They start on first use. */
final class SharedConsole {
    static final String PASSWORD = "päss:word ";

    private static SharedConsole shared;

    private final Path directory = Files.createTempDirectory("penstock-console-");
    private final Browser browser;
    private final URI url;
    private PenstockServer server;

    private SharedConsole(Path chromium, Path chromedriver) throws IOException {
        server = PenstockServer.start(config(0));
        url = server.url();
        browser = new Browser(chromium, chromedriver, downloads());
        Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
    }

    static synchronized SharedConsole get() throws IOException {
        if (shared == null) {
            Optional<Path> chromium = Browser.onPath("chromium", "chromium-browser", "google-chrome");
            Optional<Path> driver = Browser.onPath("chromedriver");
            if (chromium.isEmpty() || driver.isEmpty()) {
                System.err.println("A test of the console is skipped: it needs chromium and chromedriver on the PATH");
            }
            assumeTrue(chromium.isPresent() && driver.isPresent(), "It needs chromium and chromedriver on the PATH");
            shared = new SharedConsole(chromium.get(), driver.get());
        }
        return shared;
    }

    Browser browser() {
        return browser;
    }

    URI url() {
        return url;
    }

    Path downloads() {
        return directory.resolve("downloads");
    }

    /** Runs the steps while the server is down, and then starts it on the same port. */
    void restartServer(Runnable steps) throws IOException {
        server.close();
        try {
            steps.run();
        } finally {
            server = PenstockServer.start(config(url.getPort()));
        }
    }

    /** A visitor is the read-only {@code default}, who needs no password. */
    private ServerConfig config(int port) {
        PasswordHash hash = PasswordHash.parseSha256(DigestUtils.sha256Hex(PASSWORD));
        return ServerConfig.defaults()
                .withHttpPort(port)
                .withDataDirectory(directory.resolve("server"))
                .withQueries(new QueryLimits(1L << 30))
                .withAccess(AccessConfig.LOCAL.withAccounts(List.of(
                        new Account(new User("default", true), PasswordHash.NONE),
                        new Account(new User("owner", false), hash),
                        new Account(new User("guest", true), hash))));
    }

    private void stop() {
        try (browser) {
            server.close();
        } finally {
            IO.delete(directory);
        }
    }
}

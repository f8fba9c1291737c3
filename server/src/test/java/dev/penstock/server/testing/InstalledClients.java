package dev.penstock.server.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/** Finds what {@code .ci/install-clients} has installed. A test is skipped aloud if that is missing. */
public final class InstalledClients {
    private static final String VARIABLE = "PENSTOCK_CLIENTS";

    private InstalledClients() {}

    public static String installed(String part) {
        String root = System.getenv(VARIABLE);
        boolean found = root != null && Files.exists(Path.of(root, part));
        String notice =
                "Skipped: there is no %s under $%s. Run .ci/install-clients DIRECTORY, and set the variable to it"
                        .formatted(part, VARIABLE);
        skipUnless(found, notice);
        return Path.of(root, part).toAbsolutePath().toString();
    }

    public static void skipUnless(boolean found, String notice) {
        if (!found) {
            System.err.println(notice);
        }
        assumeTrue(found, notice);
    }
}

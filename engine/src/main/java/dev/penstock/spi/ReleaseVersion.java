package dev.penstock.spi;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;

/** The version of Penstock, and the ClickHouse version and protocol revision that it reports to clients. */
public final class ReleaseVersion {
    public static final String NUMBER = read();

    /** The release of ClickHouse whose SQL this is. Clients choose their features by it. */
    public static final String CLICKHOUSE = "26.7.2.1";

    /** That release's revision of the native protocol, by which clients decode blocks. */
    public static final long REVISION = 54_513;

    /** The version as error messages show it, in the place where ClickHouse shows its version and build kind. */
    public static final String FULL = CLICKHOUSE + " (Penstock " + NUMBER + ")";

    private ReleaseVersion() {}

    private static String read() {
        try (InputStream file =
                requireNonNull(ReleaseVersion.class.getResourceAsStream("/dev/penstock/version.properties"))) {
            Properties properties = new Properties();
            properties.load(file);
            return requireNonNull(properties.getProperty("version"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

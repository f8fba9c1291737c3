package dev.penstock.server.node;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Map;

/**
 * How a server is set up.
 *
 * @param httpPort 0 takes a free one
 */
public record ServerConfig(int httpPort, Path dataDirectory, long queryMemoryBytes, Map<String, String> macros) {
    public static final int DEFAULT_HTTP_PORT = 8123;

    public ServerConfig {
        macros = Map.copyOf(macros);
    }

    /** Queries get half of the machine's memory, or of the container's. */
    public static ServerConfig defaults() {
        long memoryBytes =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        return new ServerConfig(DEFAULT_HTTP_PORT, Path.of("penstock-data"), memoryBytes / 2, Map.of());
    }

    public ServerConfig withHttpPort(int port) {
        return new ServerConfig(port, dataDirectory, queryMemoryBytes, macros);
    }

    public ServerConfig withDataDirectory(Path directory) {
        return new ServerConfig(httpPort, directory, queryMemoryBytes, macros);
    }

    public ServerConfig withQueryMemoryBytes(long bytes) {
        return new ServerConfig(httpPort, dataDirectory, bytes, macros);
    }

    public ServerConfig withMacros(Map<String, String> values) {
        return new ServerConfig(httpPort, dataDirectory, queryMemoryBytes, values);
    }
}

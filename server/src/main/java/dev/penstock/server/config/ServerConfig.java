package dev.penstock.server.config;

import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;

import com.sun.management.OperatingSystemMXBean;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.server.access.AccessConfig;
import dev.penstock.spi.LogRetentionDays;
import dev.penstock.spi.QueryLimits;
import dev.penstock.spi.TimeZones;
import dev.penstock.spi.s3.StorageOptions;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;

/**
 * How a server is set up.
 *
 * @param httpPort 0 takes a free one
 */
public record ServerConfig(
        int httpPort,
        TcpPorts tcpPorts,
        Path dataDirectory,
        QueryLimits queries,
        Map<String, String> macros,
        ClusterConfig cluster,
        KafkaConfig kafka,
        AccessConfig access,
        Optional<Path> backupDirectory,
        ZoneId timeZone,
        LogRetentionDays logs,
        StorageOptions storage) {
    public static final int DEFAULT_HTTP_PORT = 8123;

    public ServerConfig {
        macros = Map.copyOf(macros);
    }

    /** Queries get half of the machine's memory, or of the container's. */
    public static ServerConfig defaults() {
        long memoryBytes =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        return new ServerConfig(
                DEFAULT_HTTP_PORT,
                TcpPorts.NOT_GIVEN,
                Path.of("penstock-data"),
                new QueryLimits(memoryBytes / 2),
                Map.of(),
                ClusterConfig.NONE,
                KafkaConfig.NONE,
                AccessConfig.LOCAL,
                Optional.empty(),
                TimeZones.UTC,
                LogRetentionDays.DEFAULT,
                StorageOptions.NONE);
    }

    public ServerConfig withCluster(ClusterConfig values) {
        return new ServerConfig(
                httpPort,
                tcpPorts,
                dataDirectory,
                queries,
                macros,
                values,
                kafka,
                access,
                backupDirectory,
                timeZone,
                logs,
                storage);
    }

    public ServerConfig withKafka(KafkaConfig values) {
        return new ServerConfig(
                httpPort,
                tcpPorts,
                dataDirectory,
                queries,
                macros,
                cluster,
                values,
                access,
                backupDirectory,
                timeZone,
                logs,
                storage);
    }

    public ServerConfig withAccess(AccessConfig values) {
        return new ServerConfig(
                httpPort,
                tcpPorts,
                dataDirectory,
                queries,
                macros,
                cluster,
                kafka,
                values,
                backupDirectory,
                timeZone,
                logs,
                storage);
    }

    public ServerConfig withHttpPort(int port) {
        return new ServerConfig(
                port,
                tcpPorts,
                dataDirectory,
                queries,
                macros,
                cluster,
                kafka,
                access,
                backupDirectory,
                timeZone,
                logs,
                storage);
    }

    public ServerConfig withTcpPorts(TcpPorts ports) {
        return new ServerConfig(
                httpPort,
                ports,
                dataDirectory,
                queries,
                macros,
                cluster,
                kafka,
                access,
                backupDirectory,
                timeZone,
                logs,
                storage);
    }

    public ServerConfig withDataDirectory(Path directory) {
        return new ServerConfig(
                httpPort,
                tcpPorts,
                directory,
                queries,
                macros,
                cluster,
                kafka,
                access,
                backupDirectory,
                timeZone,
                logs,
                storage);
    }

    public ServerConfig withBackupDirectory(Path directory) {
        return new ServerConfig(
                httpPort,
                tcpPorts,
                dataDirectory,
                queries,
                macros,
                cluster,
                kafka,
                access,
                Optional.of(directory),
                timeZone,
                logs,
                storage);
    }

    public ServerConfig withQueries(QueryLimits values) {
        return new ServerConfig(
                httpPort,
                tcpPorts,
                dataDirectory,
                values,
                macros,
                cluster,
                kafka,
                access,
                backupDirectory,
                timeZone,
                logs,
                storage);
    }

    public ServerConfig withMacros(Map<String, String> values) {
        return new ServerConfig(
                httpPort,
                tcpPorts,
                dataDirectory,
                queries,
                values,
                cluster,
                kafka,
                access,
                backupDirectory,
                timeZone,
                logs,
                storage);
    }

    public ServerConfig withLogs(LogRetentionDays values) {
        return new ServerConfig(
                httpPort,
                tcpPorts,
                dataDirectory,
                queries,
                macros,
                cluster,
                kafka,
                access,
                backupDirectory,
                timeZone,
                values,
                storage);
    }

    public ServerConfig withStorage(StorageOptions values) {
        return new ServerConfig(
                httpPort,
                tcpPorts,
                dataDirectory,
                queries,
                macros,
                cluster,
                kafka,
                access,
                backupDirectory,
                timeZone,
                logs,
                values);
    }

    public ServerConfig withTimeZone(String name) {
        if (!ZoneId.getAvailableZoneIds().contains(name)) {
            throw new PenstockException(
                    INVALID_CONFIG_PARAMETER,
                    "timezone must be a name such as Europe/Berlin, not " + name
                            + Suggestions.hint(name, ZoneId.getAvailableZoneIds()));
        }
        return new ServerConfig(
                httpPort,
                tcpPorts,
                dataDirectory,
                queries,
                macros,
                cluster,
                kafka,
                access,
                backupDirectory,
                ZoneId.of(name),
                logs,
                storage);
    }
}

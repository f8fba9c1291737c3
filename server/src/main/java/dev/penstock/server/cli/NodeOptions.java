package dev.penstock.server.cli;

import dev.penstock.server.config.ClusterConfig;
import dev.penstock.server.config.ConfigFile;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.peer.ClusterSecret;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which node a command is about. */
final class NodeOptions {
    @Option(names = "--data-dir", paramLabel = "D", description = "Where the tables are kept. Default: ./penstock-data")
    private @Nullable Path dataDirectory;

    @Option(
            names = "--config",
            paramLabel = "F.yaml",
            description = "A file with these settings and more. Options override it.")
    private @Nullable Path configFile;

    @Option(
            names = "--keeper",
            paramLabel = "HOST:PORT[,...][/ROOT]",
            description = "The ZooKeeper of the cluster. Default root: /penstock. All nodes need the same "
                    + ClusterSecret.VARIABLE + " in their environment, or none.")
    private @Nullable String keeper;

    @Option(names = "--cluster", paramLabel = "NAME", description = "The name for ON CLUSTER. Default: default")
    private @Nullable String cluster;

    @Option(names = "--shard", paramLabel = "NAME", description = "Default: 01")
    private @Nullable String shard;

    @Option(names = "--replica", paramLabel = "NAME", description = "Unique within the shard. Default: r1")
    private @Nullable String replica;

    @Option(
            names = "--peer-address",
            paramLabel = "HOST:PORT",
            description = "Where the other nodes reach this one. Default: a free port on loopback")
    private @Nullable String peerAddress;

    ServerConfig config() throws IOException {
        ServerConfig config = configFile == null ? ServerConfig.defaults() : ConfigFile.read(configFile);
        ClusterConfig settings = config.cluster().with(ClusterSecret.fromEnvironment(ClusterSecret.VARIABLE));
        settings = override(settings, "keeper", keeper);
        settings = override(settings, "cluster", cluster);
        settings = override(settings, "shard", shard);
        settings = override(settings, "replica", replica);
        settings = override(settings, "peer_address", peerAddress);
        return (dataDirectory == null ? config : config.withDataDirectory(dataDirectory)).withCluster(settings);
    }

    private static ClusterConfig override(ClusterConfig config, String key, @Nullable String value) {
        return value == null ? config : config.with(key, value);
    }
}

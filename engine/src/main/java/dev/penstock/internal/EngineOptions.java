package dev.penstock.internal;

import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.spi.Account;
import dev.penstock.spi.Host;
import dev.penstock.spi.LogRetentionDays;
import dev.penstock.spi.Peers;
import dev.penstock.spi.QueryLimits;
import dev.penstock.spi.keeper.KeeperAddress;
import dev.penstock.spi.keeper.KeeperSecret;
import dev.penstock.spi.s3.StorageOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How an engine uses the machine, and who it is.
 *
 * @param cluster empty for a lone node
 * @param users those of the config
 */
public record EngineOptions(
        Path dataDirectory,
        QueryLimits queries,
        Host.Profile profile,
        Optional<Cluster> cluster,
        KafkaConfig kafka,
        Optional<Path> backupDirectory,
        LogRetentionDays logs,
        List<Account> users,
        StorageOptions storage) {
    /**
     * How a node reaches the rest of its cluster.
     *
     * @param secret guards the cluster's znodes, and seals those that may hold secrets
     * @param minimumCopies how many replicas sync a part before its commit, while that many are in reach
     */
    public record Cluster(KeeperAddress keeper, Optional<KeeperSecret> secret, Peers peers, int minimumCopies) {}

    public EngineOptions withBackupDirectory(Optional<Path> directory) {
        return new EngineOptions(dataDirectory, queries, profile, cluster, kafka, directory, logs, users, storage);
    }

    public EngineOptions withStorage(StorageOptions values) {
        return new EngineOptions(dataDirectory, queries, profile, cluster, kafka, backupDirectory, logs, users, values);
    }

    public static EngineOptions lone(Path dataDirectory, long queryMemoryBytes) {
        return new EngineOptions(
                dataDirectory,
                new QueryLimits(queryMemoryBytes),
                Host.Profile.lone(Map.of(), 0),
                Optional.empty(),
                KafkaConfig.NONE,
                Optional.empty(),
                LogRetentionDays.OFF,
                List.of(Account.DEFAULT),
                StorageOptions.NONE);
    }
}

package dev.penstock.internal;

import static dev.penstock.spi.ErrorCode.CORRUPTED_DATA;
import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.concurrent.Lifecycle;
import dev.penstock.internal.command.cluster.StoreEncryptionMigration;
import dev.penstock.internal.meta.keeper.KeeperLiveness;
import dev.penstock.internal.meta.keeper.KeeperSession;
import dev.penstock.internal.meta.keeper.Znode;
import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.meta.store.NodeLiveness;
import dev.penstock.internal.meta.store.SqliteMetaStore;
import dev.penstock.internal.parts.disk.DataDirectory;
import dev.penstock.spi.keeper.KeeperSecret;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;

/** A node's open store: ZooKeeper in a cluster, and otherwise SQLite. */
record StoreConnection(MetaStore store, Optional<KeeperSession> keeper, NodeLiveness liveness) {
    static StoreConnection open(Optional<EngineOptions.Cluster> cluster, DataDirectory directory, Lifecycle lifecycle) {
        Optional<KeeperSession> keeper = cluster.map(given -> connect(given, directory));
        keeper.ifPresent(session -> lifecycle.onClose(session::close));
        MetaStore store = keeper.map(session -> StoreEncryptionMigration.openFor(
                        directory, session, cluster.orElseThrow().secret()))
                .orElseGet(() -> loneStore(directory));
        lifecycle.onClose(store::close);
        return new StoreConnection(
                store, keeper, keeper.<NodeLiveness>map(KeeperLiveness::new).orElse(NodeLiveness.ALONE));
    }

    List<Znode> znodes() {
        return keeper.map(Znode::all).orElse(List.of());
    }

    private static MetaStore loneStore(DataDirectory directory) {
        if (directory.host().isPresent() && !Files.exists(directory.storeFile())) {
            throw new PenstockException(
                    CORRUPTED_DATA,
                    ("%s does not exist, so the store is empty. Nothing was deleted."
                                    + " If the node is in a cluster, start it with --keeper. Otherwise restore the file")
                            .formatted(directory.storeFile()));
        }
        return new SqliteMetaStore(directory.storeFile(), directory.reserve());
    }

    private static KeeperSession connect(EngineOptions.Cluster cluster, DataDirectory directory) {
        if (Files.exists(directory.storeFile())) {
            throw new PenstockException(
                    INVALID_CONFIG_PARAMETER,
                    directory.root()
                            + " belongs to a lone node. Move its store with penstock migrate, or use an empty directory");
        }
        return connect(cluster);
    }

    static KeeperSession connect(EngineOptions.Cluster cluster) {
        return KeeperSession.open(cluster.keeper(), cluster.secret().map(KeeperSecret::password));
    }
}

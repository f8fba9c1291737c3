package dev.penstock.internal;

import dev.penstock.internal.base.concurrent.Lifecycle;
import dev.penstock.internal.base.concurrent.Workers;
import dev.penstock.internal.command.system.ClusterTables;
import dev.penstock.internal.command.system.FilesystemCacheSettingsTable;
import dev.penstock.internal.command.system.StorageTables;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.store.NodeLiveness;
import dev.penstock.internal.parts.cache.FilesystemCache;
import dev.penstock.internal.parts.disk.DataDirectory;
import dev.penstock.internal.parts.replica.CachingPartStore;
import dev.penstock.internal.parts.replica.LocalParts;
import dev.penstock.internal.parts.replica.ObjectRanges;
import dev.penstock.internal.parts.replica.PartCopier;
import dev.penstock.internal.parts.replica.PartStore;
import dev.penstock.internal.parts.replica.PeerHealth;
import dev.penstock.internal.parts.replica.PeerRanges;
import dev.penstock.internal.parts.s3.ObjectStorage;
import dev.penstock.internal.parts.s3.PartUploader;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.query.SystemTable;
import dev.penstock.spi.Peers;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;

/** The components through which a node reaches the files of parts: on its disk, on its peers and in object storage. */
record PartComponents(
        PartStore store,
        LocalParts local,
        FilesystemCache cache,
        ObjectStorage objects,
        PartCopier copies,
        PeerHealth health) {
    static PartComponents open(
            EngineOptions options,
            DataDirectory directory,
            Committer committer,
            NodeLiveness liveness,
            InstantSource clock,
            Lifecycle lifecycle) {
        Peers peers = options.cluster().map(EngineOptions.Cluster::peers).orElse(Peers.NONE);
        PeerHealth health = new PeerHealth(liveness, clock);
        LocalParts localParts = new LocalParts(committer, directory.parts(), peers, health, clock);
        FilesystemCache cache =
                FilesystemCache.in(directory.cacheDirectory(), options.queries().cacheBytes(), clock);
        ObjectStorage objects = ObjectStorage.of(
                options.storage(),
                committer,
                directory,
                cache,
                Workers.forCores(PartUploader.PARALLEL_UPLOADS, 0),
                liveness,
                clock);
        lifecycle.onClose(objects.disks()::close);
        PartStore store = new CachingPartStore(
                localParts,
                cache,
                objects,
                List.of(
                        new ObjectRanges(committer, objects.disks(), clock),
                        new PeerRanges(committer, localParts, peers, health)));
        PartCopier copies = new PartCopier(
                committer,
                localParts,
                objects.uploader(),
                peers,
                health,
                options.cluster().map(EngineOptions.Cluster::minimumCopies).orElse(1));
        return new PartComponents(store, localParts, cache, objects, copies, health);
    }

    List<SystemTable> systemTables(StoreConnection connection, QueryEnvironment environment, DataDirectory directory) {
        List<SystemTable> tables = new ArrayList<>(
                new ClusterTables(environment.transactions(), local, copies, health, environment.clock())
                        .all(connection::znodes));
        tables.add(FilesystemCacheSettingsTable.of(cache));
        tables.addAll(new StorageTables(objects.disks(), environment.tables().storages(), directory.root()).all());
        return tables;
    }
}

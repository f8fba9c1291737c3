package dev.penstock.internal.table.lock;

import dev.penstock.PenstockException;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.meta.catalog.Shard;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.TableLease;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.store.NodeLiveness;
import dev.penstock.spi.Host;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which node may merge or alter a replicated table. Normally one live replica merges it. A statement on any
 * node can take a lease on the table, which stops the other nodes' merges. Leases only avoid wasted work: the version
 * checks of a commit keep the data right without them.
 */
public final class TableLeases {
    private static final Logger LOG = LoggerFactory.getLogger(TableLeases.class);

    private final Committer committer;
    private final NodeLiveness presence;
    private final Set<Lease> leases = ConcurrentHashMap.newKeySet();

    public TableLeases(Committer committer, NodeLiveness presence) {
        this.committer = committer;
        this.presence = presence;
    }

    /** Whether this node is the one that merges the table. Different tables fall to different replicas. */
    public boolean isMergeLeader(UUID table) {
        Snapshot snapshot = committer.snapshots().latest();
        if (!presence.storeOutage().isZero() || !snapshot.isShared(table)) {
            return presence.storeOutage().isZero();
        }
        List<UUID> candidates = snapshot.hosts(table).stream()
                .filter(host -> presence.isLive(host.name()))
                .map(Host::id)
                .filter(host -> snapshot.as(host)
                        .table(table)
                        .filter(replica -> !replica.detached())
                        .isPresent())
                .toList();
        Optional<UUID> leader = valid(table, snapshot)
                .map(TableLease::host)
                .or(() -> candidates.stream()
                        .skip(Math.floorMod(table.hashCode(), Math.max(1, candidates.size())))
                        .findFirst());
        return leader.equals(Optional.of(snapshot.hostId()));
    }

    /** Another node's lease on the table, if that node is alive. */
    public Optional<TableLease> ofOtherNode(UUID table, Snapshot snapshot) {
        return valid(table, snapshot).filter(entry -> !entry.process().equals(committer.process()));
    }

    private Optional<TableLease> valid(UUID table, Snapshot snapshot) {
        return snapshot.get(StoreKey.LEASES.child(table))
                .filter(entry -> snapshot.get(StoreKey.HOSTS.child(entry.host()))
                        .filter(host -> host.process().equals(entry.process()) && presence.isLive(host.name()))
                        .isPresent());
    }

    /**
     * Waits for other nodes' leases on the tables to end, and takes its own. Afterwards none of their merges commits.
     */
    public Lease acquire(Set<UUID> tables, QueryJob job) {
        Lease lease = new Lease(tables, job);
        leases.add(lease);
        try {
            lease.record();
        } catch (RuntimeException e) {
            leases.remove(lease);
            throw e;
        }
        return lease;
    }

    /** Removes this node's entries for the leases that have ended. */
    public void removeEnded() {
        Snapshot latest = committer.snapshots().latest();
        if (latest.below(StoreKey.LEASES).entrySet().stream().anyMatch(entry -> isOver(entry, latest))) {
            committer.commit(transaction -> transaction.snapshot().below(StoreKey.LEASES).entrySet().stream()
                    .filter(entry -> isOver(entry, latest))
                    .forEach(entry -> transaction.remove(entry.getKey())));
        }
    }

    private boolean isOver(Map.Entry<StoreKey<TableLease>, TableLease> entry, Snapshot own) {
        return entry.getValue().host().equals(own.hostId())
                && leases.stream()
                        .filter(lease -> lease.recorded)
                        .filter(lease ->
                                lease.closedToWriters || !entry.getValue().closed())
                        .flatMap(lease -> lease.tables.stream())
                        .noneMatch(table -> StoreKey.LEASES.child(table).equals(entry.getKey()));
    }

    public final class Lease implements AutoCloseable {
        private final Set<UUID> tables;
        private final QueryJob job;
        private volatile boolean closedToWriters;

        /**
         * False while it waits for another node. It then keeps no entry alive, or two nodes could wait for each other.
         */
        private volatile boolean recorded;

        private Lease(Set<UUID> tables, QueryJob job) {
            this.job = job;
            this.tables = tables;
        }

        /** Afterwards no new part of another node lands either. */
        void closeToWriters() {
            closedToWriters = true;
            record();
        }

        private void record() {
            committer.commit(transaction -> {
                job.requireNotCancelled();
                Snapshot latest = transaction.snapshot();
                boolean waits = tables.stream()
                        .anyMatch(table -> ofOtherNode(table, latest).isPresent());
                recorded = !waits;
                for (UUID table : tables) {
                    if (waits) {
                        transaction.postpone();
                    } else if (latest.isShared(table) || latest.table(table).isEmpty() || Shard.areSeveral(latest)) {
                        // An id that no table here has stands for the path of a KeeperMap, which any node may write to.
                        // Other shards may write to any table, through a Distributed one.
                        boolean closed = leases.stream()
                                .anyMatch(lease -> lease.closedToWriters && lease.tables.contains(table));
                        transaction.put(
                                StoreKey.LEASES.child(table),
                                new TableLease(latest.hostId(), committer.process(), closed));
                    }
                }
            });
        }

        @Override
        public void close() {
            leases.remove(this);
            try {
                removeEnded();
            } catch (PenstockException e) {
                LOG.debug("The turn's entries are left for later", e);
            }
        }
    }
}

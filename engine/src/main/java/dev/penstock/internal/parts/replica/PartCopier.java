package dev.penstock.internal.parts.replica;

import static dev.penstock.spi.ErrorCode.ABORTED;
import static dev.penstock.spi.ErrorCode.TABLE_WAS_NOT_DROPPED;
import static dev.penstock.spi.ErrorCode.TIMEOUT_EXCEEDED;
import static dev.penstock.spi.ErrorCode.TOO_FEW_LIVE_REPLICAS;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.PendingFiles;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.parts.s3.PartUploader;
import dev.penstock.internal.parts.s3.UploadTarget;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.Host;
import dev.penstock.spi.PartId;
import dev.penstock.spi.Peers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Copies new parts to other replicas, or to object storage, before they are committed. Otherwise one dead disk could lose
 * rows whose Kafka offsets have already been committed.
 */
public final class PartCopier {
    private final LocalParts parts;
    private final PartUploader uploader;
    private final Peers peers;
    private final PeerHealth health;
    private final int minimum;
    private final UnderReplication underReplication;

    /** With fewer than the minimum of replicas in reach, commits go on with the copies that they can get. */
    public PartCopier(
            Committer committer, LocalParts parts, PartUploader uploader, Peers peers, PeerHealth health, int minimum) {
        this.uploader = uploader;
        this.parts = parts;
        this.peers = peers;
        this.health = health;
        this.minimum = minimum;
        this.underReplication = new UnderReplication(committer, parts, minimum);
    }

    public UnderReplication underReplication() {
        return underReplication;
    }

    public PendingFiles pending(List<NewPart> newFiles) {
        return uploader.pending(uploads(newFiles).keySet())
                .and(parts.cleaner().pending(newFiles.stream().map(NewPart::id).toList()));
    }

    /** Makes the files outlast this node's disk. Returns the step that records in the commit where they lie. */
    public Consumer<Transaction> persist(List<NewPart> newFiles, ReplicationPolicy policy, Snapshot snapshot) {
        Map<PartId, UploadTarget> uploads = uploads(newFiles);
        List<NewPart> local = newFiles.stream()
                .filter(file -> !uploads.containsKey(file.id()))
                .toList();
        return uploader.upload(uploads).andThen(syncAndCopy(local, policy, snapshot));
    }

    /** A file without rows never becomes a part. */
    private static Map<PartId, UploadTarget> uploads(List<NewPart> newFiles) {
        Map<PartId, UploadTarget> targets = new LinkedHashMap<>();
        newFiles.stream()
                .filter(file -> file.rowCount() > 0)
                .forEach(file -> file.target().ifPresent(target -> targets.put(file.id(), target)));
        return targets;
    }

    /** Syncs the files here and copies them to peers. Returns the step that records their holders in the commit. */
    private Consumer<Transaction> syncAndCopy(List<NewPart> newFiles, ReplicationPolicy policy, Snapshot snapshot) {
        parts.files()
                .sync(newFiles.stream()
                        .map(NewPart::id)
                        .filter(file -> policy.ownCopies(file) > 0)
                        .toList());
        Map<PartId, Map<UUID, Long>> receipts = new HashMap<>();
        newFiles.stream()
                .filter(file -> file.rowCount() > 0)
                .forEach(file -> receipts.put(file.id(), send(file, policy, snapshot)));
        return transaction -> receipts.forEach((file, given) -> {
            int own = policy.ownCopies(file);
            List<UUID> holders = new ArrayList<>(Collections.nCopies(own, snapshot.hostId()));
            given.forEach((peer, receipt) -> transaction
                    .snapshot()
                    .get(StoreKey.HOSTS.child(peer))
                    .filter(host -> receipt >= host.lowestReceipt())
                    .filter(host -> own > 0 || !hasLeft(host, file.table(), transaction.snapshot()))
                    .ifPresent(host -> holders.add(peer)));
            if (holders.size() < Math.min(own + given.size(), wanted(file, policy, snapshot))) {
                throw new PenstockException(
                        ABORTED, "A replica restarted before its copy was committed. Nothing was stored. Try again");
            }
            transaction.recordHolders(file, holders);
        });
    }

    /** A table that no node has yet is one that the commit creates. */
    private static boolean hasLeft(Host replica, UUID table, Snapshot snapshot) {
        return snapshot.anyReplica(table).isPresent()
                && snapshot.as(replica.id()).table(table).isEmpty();
    }

    private long wanted(PartId file, ReplicationPolicy policy, Snapshot snapshot) {
        return Math.max(
                minimum, policy.required(policy.replicasOf(file, snapshot).size()));
    }

    private Map<UUID, Long> send(NewPart file, ReplicationPolicy policy, Snapshot snapshot) {
        List<Host> replicas = policy.replicasOf(file.id(), snapshot);
        int own = policy.ownCopies(file.id());
        Map<UUID, Long> receipts = new HashMap<>();
        for (Host peer : inOrder(replicas, snapshot.hostId())) {
            if ((policy.toAll() || own + receipts.size() < wanted(file.id(), policy, snapshot))
                    && (health.isWorthAsking(peer) || (own + receipts.size() == 0 && health.isLive(peer)))) {
                send(peer, file.id(), file.contents()).ifPresent(receipt -> receipts.put(peer.id(), receipt));
            }
        }
        if (own + receipts.size() == 0) {
            throw noReplicaAnswers(replicas);
        }
        long required = policy.required(replicas.size());
        if (own + receipts.size() < required
                && (own == 0 ? snapshot.anyReplica(file.table()) : snapshot.table(file.table()))
                        .filter(Table::isReplicated)
                        .isPresent()) {
            throw new PenstockException(
                    TOO_FEW_LIVE_REPLICAS,
                    "insert_quorum needs %d copies, and only %d replicas could store one. Nothing was stored"
                            .formatted(required, own + receipts.size()));
        }
        return receipts;
    }

    private static PenstockException noReplicaAnswers(List<Host> replicas) {
        return replicas.isEmpty()
                ? Committer.changedMeanwhile()
                : new PenstockException(
                        ErrorCode.ALL_CONNECTION_TRIES_FAILED,
                        "Some rows belong to another shard, and %s cannot take them. Nothing was stored. Bring the shard back"
                                .formatted(replicas.stream().map(Host::name).collect(Collectors.joining(" and "))));
    }

    /** Each node starts with the replica after itself, which shares out the work. */
    private List<Host> inOrder(List<Host> replicas, UUID own) {
        List<Host> others = new ArrayList<>(replicas);
        Collections.rotate(others, -replicas.stream().map(Host::id).toList().indexOf(own));
        others.removeIf(host -> host.id().equals(own));
        Set<Host> healthy = others.stream().filter(health::isHealthy).collect(Collectors.toSet());
        others.sort(Comparator.comparing(host -> !healthy.contains(host)));
        return others;
    }

    /** Whether new parts of a table get fewer copies than they would with all its replicas up. */
    public boolean isDegraded(UUID table, Snapshot snapshot) {
        return healthyReplicas(table, snapshot)
                < Math.min(minimum, snapshot.hosts(table).size());
    }

    public long healthyReplicas(UUID table, Snapshot snapshot) {
        return snapshot.hosts(table).stream()
                .filter(host -> host.id().equals(snapshot.hostId()) || health.isHealthy(host))
                .count();
    }

    /** Before this node drops a table that others keep: gives them the parts that none of them is known to have. */
    public void handOver(Table table, Snapshot snapshot) {
        List<Host> others = inOrder(snapshot.hosts(table.id()), snapshot.hostId());
        for (Part part : others.isEmpty()
                ? List.<Part>of()
                : snapshot.partsEvenIfDetached(table).toList()) {
            boolean safe = !part.isOnLocalDisk()
                    || others.stream().map(Host::id).anyMatch(part.holders()::contains)
                    || parts.lacks(part);
            if (!safe
                    && others.stream()
                            .noneMatch(peer ->
                                    send(peer, part.file(), part.contents()).isPresent())) {
                throw new PenstockException(
                        TABLE_WAS_NOT_DROPPED,
                        ("Only this node has part %s of %s, and no other replica can take it now."
                                        + " Bring one back, or drop the table everywhere with ON CLUSTER")
                                .formatted(part.name(), table.name()));
            }
        }
    }

    private OptionalLong send(Host peer, PartId file, FileChecksum contents) {
        try {
            long receipt = peers.send(peer, file, contents, parts.location(file));
            health.answered(peer);
            return OptionalLong.of(receipt);
        } catch (IOException e) {
            health.failed(peer, e);
            return OptionalLong.empty();
        }
    }

    /** Returns once every live peer shows what is committed now. */
    public void awaitPeers(Snapshot snapshot) {
        for (Host peer : snapshot.hosts()) {
            if (!peer.id().equals(snapshot.hostId()) && health.isLive(peer)) {
                try {
                    peers.settle(peer);
                } catch (IOException e) {
                    throw new PenstockException(
                            TIMEOUT_EXCEEDED,
                            "The change is made, but " + peer.name() + " has not confirmed that it sees it: "
                                    + e.getMessage(),
                            e);
                }
            }
        }
    }
}

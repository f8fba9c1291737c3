package dev.penstock.internal.command.cluster;

import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;
import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.EntryCodec;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreHead;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.commit.CommitLog;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.meta.commit.StagedCommits;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.meta.store.CommitOutcome;
import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.meta.store.NodeLiveness;
import dev.penstock.internal.meta.store.StoreOperation;
import dev.penstock.internal.parts.disk.DataDirectory;
import dev.penstock.internal.parts.disk.DirectoryFingerprint;
import dev.penstock.internal.parts.replica.ObsoletePartCleaner;
import dev.penstock.spi.Host;
import dev.penstock.spi.TimeZones;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/** Starts a node. It checks that the store, the directory and the node's name belong together before it changes anything. */
public record NodeStartup(MetaStore store, NodeLiveness liveness, DataDirectory directory, Host.Profile profile) {
    public Committer join(InstantSource clock, int logLength) {
        store.catchUp();
        Optional<StoreHead> head = CommitLog.head(store);
        directory.requireStore(head);
        if (head.isEmpty()) {
            initialize();
        }
        head.ifPresent(new StagedCommits(store)::apply);
        findSelf();
        liveness.register(profile.name(), holder());
        // Only now can no other process be registering under this name.
        UUID id = findSelf().orElseGet(UUID::randomUUID);
        Committer committer = new Committer(store, id, clock, logLength);
        Snapshots snapshots = committer.snapshots();
        snapshots.listen(() -> directory.recordCommit(snapshots.latest().head().commit()));
        Committer.require(committer.commit(transaction -> register(committer.process(), transaction)));
        directory.adopt(committer.snapshots().latest().head().store(), id);
        // With objects at stake, it is CopyDetector that makes the directory an original.
        if (!hasObjects(snapshots.latest())) {
            directory.fingerprint().update();
        }
        return committer;
    }

    /** Of several nodes that start at once, one wins and the others use its head. */
    private void initialize() {
        if (store.read(StoreMigration.UNFINISHED).isPresent()) {
            throw refusal("A store is being moved to this root. Run penstock migrate again, to finish that");
        }
        CommitOutcome outcome = store.commit(List.of(
                new StoreOperation.Check(StoreMigration.UNFINISHED, StoreOperation.ABSENT),
                new StoreOperation.Put(
                        StoreKey.HEAD.path(),
                        StoreOperation.ABSENT,
                        EntryCodec.encode(new StoreHead(UUID.randomUUID(), 0)))));
        if (CommitLog.head(store).isEmpty()) {
            throw new PenstockException(CANNOT_WRITE_TO_FILE, "Cannot create the store: " + outcome);
        }
    }

    private Optional<UUID> findSelf() {
        List<Host> hosts = EntryCodec.list(store, StoreKey.HOSTS).toList();
        hosts.forEach(this::requireSameCluster);
        Optional<UUID> named = hosts.stream()
                .filter(host -> profile.isLone() || host.name().equals(profile.name()))
                .map(Host::id)
                .findFirst();
        Optional<UUID> owner = directory.host();
        if (owner.isPresent() && !owner.equals(named)) {
            throw refusal(hosts.stream()
                    .filter(host -> host.id().equals(owner.get()))
                    .map(host -> "%s belongs to %s, not to %s. Nothing was deleted"
                            .formatted(directory.root(), host.name(), profile.name()))
                    .findFirst()
                    .orElse(directory.root()
                            + " belongs to a replica that was dropped. Start from an empty data directory"));
        }
        return named;
    }

    private void requireSameCluster(Host other) {
        if (!other.profile().cluster().equals(profile.cluster())) {
            throw refusal("This root of ZooKeeper belongs to cluster %s, not to %s. Check --keeper and --cluster"
                    .formatted(other.profile().cluster(), profile.cluster()));
        }
        if (other.profile().guarded() != profile.guarded()) {
            throw refusal("This cluster was made %s PENSTOCK_CLUSTER_SECRET, and all its nodes must be started so"
                    .formatted(other.profile().guarded() ? "with" : "without"));
        }
    }

    /** This process has the directory's lock, so an earlier one on the same machine and directory is dead. */
    private String holder() {
        try {
            Object inode = Files.readAttributes(directory.root().resolve("lock"), BasicFileAttributes.class)
                    .fileKey();
            return String.join(
                    " ", profile.hostName(), machine(), directory.root().toString(), String.valueOf(inode));
        } catch (IOException e) {
            return UUID.randomUUID().toString();
        }
    }

    private String machine() throws IOException {
        return profile.isLone() ? "" : InetAddress.getLocalHost().getHostName();
    }

    private void register(UUID process, Transaction transaction) {
        Snapshot snapshot = transaction.snapshot();
        snapshot.hosts().forEach(this::requireSameCluster);
        requireSameTimeZone(snapshot);
        requireOwnObjects(snapshot);
        Optional<Host> earlier = snapshot.get(StoreKey.HOSTS.child(snapshot.hostId()));
        Host host = new Host(
                snapshot.hostId(),
                profile,
                process,
                earlier.map(Host::lowestReceipt).orElse(0L) + ObsoletePartCleaner.RECEIPTS_PER_PROCESS,
                earlier.map(Host::furnished).orElse(snapshot.hosts().isEmpty()),
                TimeZones.server().getId(),
                directory.parts().root().toString());
        transaction.put(StoreKey.of(host), host);
        removeUnfinishedWork(transaction);
        if (earlier.isEmpty()) {
            transaction.createDatabase(Database.DEFAULT, "", false);
        }
    }

    /** A copy of a store takes the original's objects for its own, and would delete them at its first merge or DROP. */
    private void requireOwnObjects(Snapshot snapshot) {
        DirectoryFingerprint fingerprint = directory.fingerprint();
        if (fingerprint.verdict() == DirectoryFingerprint.Verdict.COPY && hasObjects(snapshot)) {
            throw refusal(
                    ("%s is a copy of another data directory, and shares its objects on S3. Each would delete objects"
                                    + " that the other needs. Nothing was deleted. If the original will never run again, delete %s."
                                    + " To run both, use BACKUP and RESTORE")
                            .formatted(directory.root(), fingerprint.file()));
        }
    }

    private static boolean hasObjects(Snapshot snapshot) {
        return !snapshot.below(StoreKey.UPLOAD_SESSIONS).isEmpty()
                || !snapshot.below(StoreKey.OBSOLETE_OBJECTS).isEmpty()
                || !snapshot.tablesEverywhere()
                        .flatMap(snapshot::partsEvenIfDetached)
                        .allMatch(Part::isOnLocalDisk);
    }

    /** Stored keys such as {@code toDate(at)} would no longer fit their rows, and pruning would lose those. */
    private static void requireSameTimeZone(Snapshot snapshot) {
        if (snapshot.tablesEverywhere()
                        .allMatch(table -> Database.SYSTEM.equals(table.name().database()))
                && snapshot.hosts().stream().allMatch(host -> host.id().equals(snapshot.hostId()))) {
            return;
        }
        for (Host host : snapshot.hosts()) {
            if (!TimeZones.isServers(host.timeZone())) {
                throw refusal(
                        "The data was stored in the time zone %s, and its keys would change in %s. Keep the server's timezone, and use the setting session_timezone"
                                .formatted(Objects.requireNonNullElse(host.timeZone(), "UTC"), TimeZones.server()));
            }
        }
    }

    /** Release 0.1.0 dropped and restored large tables in several commits, and may have stopped between two. */
    private static void removeUnfinishedWork(Transaction transaction) {
        for (StoreKey<UUID> root : List.of(StoreKey.DROPPED, StoreKey.STAGED)) {
            for (StoreKey<UUID> note : transaction.snapshot().below(root).keySet()) {
                transaction.remove(note);
                transaction.removeContents(UUID.fromString(note.name()));
            }
        }
    }

    private static PenstockException refusal(String text) {
        return new PenstockException(INVALID_CONFIG_PARAMETER, text);
    }
}

package dev.penstock.internal.command.cluster;

import static dev.penstock.spi.ErrorCode.AUTHENTICATION_FAILED;
import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;
import static dev.penstock.spi.ErrorCode.KEEPER_EXCEPTION;

import com.google.common.collect.Lists;
import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.EntryCodec;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.commit.CommitLog;
import dev.penstock.internal.meta.commit.StagedCommits;
import dev.penstock.internal.meta.keeper.KeeperAcls;
import dev.penstock.internal.meta.keeper.KeeperLiveness;
import dev.penstock.internal.meta.keeper.KeeperSession;
import dev.penstock.internal.meta.keeper.KeeperStore;
import dev.penstock.internal.meta.store.CommitOutcome;
import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.meta.store.SealedStore;
import dev.penstock.internal.meta.store.StoreEntry;
import dev.penstock.internal.meta.store.StoreOperation;
import dev.penstock.internal.parts.disk.DataDirectory;
import dev.penstock.spi.Host;
import dev.penstock.spi.keeper.KeeperAddress;
import dev.penstock.spi.keeper.KeeperSecret;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Seals what a ZooKeeper root already holds: what the first release left in the clear, or what another secret has sealed.
 * That moves the versions of entries outside any commit, so no node may be running. If it is cut short, it is run again.
 *
 * <p>One entry, itself sealed, says how far the root has got. Each write checks it, so that none lands once a node has
 * started. It is also the first that a node reads, which is where a wrong secret shows.
 */
public final class StoreEncryptionMigration {
    private static final String STATE = "/sealing";
    private static final String FINISHED = "finished";
    private static final String CHANGING = "changing the secret";
    private static final int ENTRIES_PER_WRITE = 50;
    private static final int MAXIMUM_ATTEMPTS = 100;

    private final KeeperSession session;
    private final MetaStore store;

    private StoreEncryptionMigration(KeeperSession session, Stream<KeeperSecret> secrets) {
        this.session = session;
        this.store = new SealedStore(
                new KeeperStore(session), secrets.map(KeeperSecret::sealingKey).toList());
    }

    /** As {@link #open}, for a node that is starting. A root that its directory does not belong to is left as it is. */
    public static MetaStore openFor(DataDirectory directory, KeeperSession session, Optional<KeeperSecret> secret) {
        MetaStore unsealed = new KeeperStore(session);
        unsealed.catchUp();
        directory.requireStore(CommitLog.head(unsealed));
        return open(session, secret);
    }

    /** The cluster's store, sealed throughout if there is a secret. The caller closes the session if this fails. */
    public static MetaStore open(KeeperSession session, Optional<KeeperSecret> secret) {
        StoreEncryptionMigration sealing = new StoreEncryptionMigration(session, secret.stream());
        sealing.store.catchUp();
        if (sealing.store.read(STATE).map(StoreEntry::value).equals(Optional.of(CHANGING))) {
            throw refusal("The cluster's secret is being changed. Run penstock change-secret again, to finish that");
        }
        // A root that was made without a secret is left as it is, and the node is refused when it joins.
        if (secret.isPresent()
                && EntryCodec.list(sealing.store, StoreKey.HOSTS)
                        .allMatch(host -> host.profile().guarded())) {
            sealing.sealOnce();
        }
        return sealing.store;
    }

    /** Several nodes may do this at once. One whose write is rejected looks again at what is left. */
    private void sealOnce() {
        for (int attempt = 1; store.read(STATE).isEmpty(); attempt++) {
            if (attempt > MAXIMUM_ATTEMPTS) {
                throw cutShort();
            }
            requireStopped(
                    () -> store.read(STATE).isPresent(),
                    "sealing the secrets that an earlier release left in ZooKeeper");
            if (sealAll(StoreOperation.ABSENT)) {
                store.commit(List.of(new StoreOperation.Put(STATE, StoreOperation.ABSENT, FINISHED)));
            }
        }
    }

    /** Gives a stopped cluster another secret, or its first. */
    public static void changeSecret(KeeperAddress address, Optional<KeeperSecret> old, KeeperSecret fresh) {
        Optional<String> password = Optional.of(fresh.password());
        // Until the last step, every znode that is open to the old password stays so, or is open to the new one.
        try (KeeperSession both = KeeperSession.open(address, password)) {
            KeeperAcls acls = new KeeperAcls(both);
            old.ifPresent(secret -> acls.addPassword(secret.password()));
            new StoreEncryptionMigration(both, Stream.concat(Stream.of(fresh), old.stream())).beginChange();
            acls.grantAll();
        } catch (PenstockException e) {
            throw e.errorCode() != AUTHENTICATION_FAILED
                    ? e
                    : new PenstockException(
                            AUTHENTICATION_FAILED,
                            "%s does not open with these secrets. Give the present one as PENSTOCK_OLD_CLUSTER_SECRET, and the new one as PENSTOCK_CLUSTER_SECRET. A change that was cut short needs the same two again"
                                    .formatted(address),
                            e);
        }
        try (KeeperSession only = KeeperSession.open(address, password)) {
            new KeeperAcls(only).grantAll();
            new StoreEncryptionMigration(only, Stream.of(fresh)).putState(FINISHED);
        }
    }

    private void beginChange() {
        store.catchUp();
        if (CommitLog.head(store).isEmpty()) {
            throw refusal("There is no cluster at " + session.address() + ". Check --keeper");
        }
        requireStopped(() -> false, "changing its secret");
        long stateVersion = putState(CHANGING);
        // A node that read the state just before may have started meanwhile.
        requireStopped(() -> false, "changing its secret");
        if (!sealAll(stateVersion)) {
            throw cutShort();
        }
        for (StoreEntry entry : store.list(StoreKey.HOSTS.path())) {
            Host host = EntryCodec.decode(entry, Host.class).withClusterSecret();
            require(new StoreOperation.Put(entry.path(), entry.version(), EntryCodec.encode(host)));
        }
    }

    /** Returns the entry's new version. */
    private long putState(String state) {
        long version = store.read(STATE).map(StoreEntry::version).orElse(StoreOperation.ABSENT);
        require(new StoreOperation.Put(STATE, version, state));
        return version + 1;
    }

    private void requireStopped(BooleanSupplier needless, String purpose) {
        List<String> live = new KeeperLiveness(session).awaitNone(needless);
        if (!live.isEmpty()) {
            throw refusal("All nodes of the cluster must be stopped before %s. Still running: %s"
                    .formatted(purpose, String.join(", ", live)));
        }
    }

    /** Returns whether every write was applied. */
    private boolean sealAll(long stateVersion) {
        // The batches of a staged commit expect the versions that the entries have now.
        CommitLog.head(store).ifPresent(new StagedCommits(store)::apply);
        StoreOperation unchanged = new StoreOperation.Check(STATE, stateVersion);
        return Stream.concat(CommitLog.roots(), Stream.of(StagedCommits.ROOT))
                .filter(SealedStore::covers)
                .flatMap(root -> Lists.partition(store.list(root), ENTRIES_PER_WRITE).stream())
                .allMatch(entries -> rewrite(entries, unchanged));
    }

    private boolean rewrite(List<StoreEntry> entries, StoreOperation guard) {
        List<StoreOperation> operations = Stream.concat(
                        Stream.of(guard), entries.stream().flatMap(StoreEncryptionMigration::rewriting))
                .toList();
        if (entries.size() == 1 || store.fits(operations)) {
            return store.commit(operations) instanceof CommitOutcome.Applied;
        }
        return Lists.partition(entries, (entries.size() + 1) / 2).stream().allMatch(half -> rewrite(half, guard));
    }

    /** An entry at version 0 keeps it, since those of the journal are deleted under that version. */
    private static Stream<StoreOperation> rewriting(StoreEntry entry) {
        return entry.version() == 0
                ? Stream.of(
                        new StoreOperation.Delete(entry.path(), 0),
                        new StoreOperation.Put(entry.path(), StoreOperation.ABSENT, entry.value()))
                : Stream.of(new StoreOperation.Put(entry.path(), entry.version(), entry.value()));
    }

    private void require(StoreOperation operation) {
        if (!(store.commit(List.of(operation)) instanceof CommitOutcome.Applied)) {
            throw cutShort();
        }
    }

    private static PenstockException cutShort() {
        return new PenstockException(
                KEEPER_EXCEPTION,
                "Sealing the entries in ZooKeeper was cut short. Nothing was lost. Run the command again");
    }

    private static PenstockException refusal(String text) {
        return new PenstockException(INVALID_CONFIG_PARAMETER, text);
    }
}

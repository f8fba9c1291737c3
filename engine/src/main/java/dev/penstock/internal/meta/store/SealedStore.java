package dev.penstock.internal.meta.store;

import static dev.penstock.spi.ErrorCode.AUTHENTICATION_FAILED;

import dev.penstock.PenstockException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.crypto.SecretKey;

/**
 * A store that encrypts its values, so that whoever reads ZooKeeper, its files or its traffic does not see the secrets
 * in table definitions. It encrypts whole values, so nothing depends on finding the secrets in them. Paths and versions
 * stay readable.
 */
public final class SealedStore implements MetaStore {
    /** These hold no text of a statement, and stay readable for operators. An entry under any other root is sealed. */
    private static final Set<String> CLEAR_ROOTS = Set.of(
            "head",
            "hosts",
            "writers",
            "databases",
            "holds",
            "dropped",
            "staged",
            "started",
            "replayed",
            "lineage",
            "replayedlineage",
            "tablelineage",
            "skipped",
            "underreplicated",
            "obsolete",
            "uploads",
            "oldestreads",
            "readers",
            "parts",
            "detached",
            "blocks",
            "tokens",
            "positions",
            "rows",
            "migration");

    private final MetaStore store;
    private final List<SecretKey> keys;

    /** The first key encrypts, and any of the keys may decrypt. With no key, values are stored unencrypted. */
    public SealedStore(MetaStore store, List<SecretKey> keys) {
        this.store = store;
        this.keys = List.copyOf(keys);
    }

    /** Whether entries at and below the path are sealed. */
    public static boolean covers(String path) {
        int end = path.indexOf('/', 1);
        return !CLEAR_ROOTS.contains(path.substring(1, end < 0 ? path.length() : end));
    }

    @Override
    public Optional<StoreEntry> read(String path) {
        return store.read(path).map(this::open);
    }

    @Override
    public List<StoreEntry> list(String path) {
        return store.list(path).stream().map(this::open).toList();
    }

    private StoreEntry open(StoreEntry entry) {
        if (!EntryCipher.isSealed(entry.value())) {
            return entry;
        }
        return keys.stream()
                .flatMap(key -> EntryCipher.open(key, entry.path(), entry.value()).stream())
                .findFirst()
                .map(value -> new StoreEntry(entry.path(), value, entry.version()))
                .orElseThrow(
                        () -> new PenstockException(
                                AUTHENTICATION_FAILED,
                                "The store's entry " + entry.path()
                                        + " is sealed with another PENSTOCK_CLUSTER_SECRET than this"
                                        + " process has, or is damaged. Give it the cluster's secret. To change that, use penstock change-secret"));
    }

    @Override
    public void catchUp() {
        store.catchUp();
    }

    @Override
    public void watch(String path, Runnable listener) {
        store.watch(path, listener);
    }

    @Override
    public boolean fits(List<StoreOperation> operations) {
        return store.fits(sealed(operations));
    }

    @Override
    public CommitOutcome commit(List<StoreOperation> operations) {
        return store.commit(sealed(operations));
    }

    private List<StoreOperation> sealed(List<StoreOperation> operations) {
        return operations.stream()
                .map(operation -> operation instanceof StoreOperation.Put put && !keys.isEmpty() && covers(put.path())
                        ? new StoreOperation.Put(
                                put.path(),
                                put.expectedVersion(),
                                EntryCipher.seal(keys.get(0), put.path(), put.value()))
                        : operation)
                .toList();
    }

    @Override
    public void close() {
        store.close();
    }
}

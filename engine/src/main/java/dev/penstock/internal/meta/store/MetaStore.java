package dev.penstock.internal.meta.store;

import dev.penstock.PenstockException;
import java.util.List;
import java.util.Optional;

/**
 * Entries under paths such as {@code /tables/a}, which hold no colon. An entry's version is 0 when it is created, and
 * grows by one with each update. The paths above an entry need no entries of their own.
 *
 * <p>Reads throw {@link PenstockException} during an outage. They see every commit made through this store, and may lag
 * behind those of other nodes.
 */
public interface MetaStore extends AutoCloseable {
    Optional<StoreEntry> read(String path);

    /** Every entry at any depth below a path, in no particular order. Other nodes may commit while it is being read. */
    List<StoreEntry> list(String path);

    /** Afterwards reads see all that any node had committed before the call. */
    void catchUp();

    /** Tells the listener, which must not block, whenever another node may have changed an entry. */
    void watch(String path, Runnable listener);

    /** Whether the operations are few and small enough for one {@link #commit}. */
    boolean fits(List<StoreOperation> operations);

    /**
     * Applies all the operations in order, or none. Once it has answered Applied, no crash undoes them.
     *
     * @throws PenstockException only if nothing was sent; TOO_MANY_PARTS if the operations do not fit
     */
    CommitOutcome commit(List<StoreOperation> operations);

    @Override
    void close();
}

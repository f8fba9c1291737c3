package dev.penstock.internal.store;

import java.util.List;
import java.util.Optional;

/**
 * Entries under paths such as {@code /tables/a}. An entry's version is 0 when it is created, and grows by one with each
 * update. The paths above an entry need no entries of their own.
 *
 * <p>Reads throw {@link PenstockException} during an outage.
 */
public interface MetaStore extends AutoCloseable {
    Optional<Entry> read(String path);

    /** Every entry at any depth below a path, in no particular order. */
    List<Entry> list(String path);

    /** Applies all the operations in order, or none. Once it has answered Applied, no crash undoes them. */
    Outcome commit(List<Operation> operations);

    @Override
    void close();
}

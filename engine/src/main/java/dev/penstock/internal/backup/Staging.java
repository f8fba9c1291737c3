package dev.penstock.internal.backup;

import com.google.common.collect.Iterables;
import dev.penstock.internal.catalog.Codec;
import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.commit.Committer;
import dev.penstock.internal.commit.Transaction;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.node.Node;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The parts and tokens of tables that do not exist yet. A transaction of ZooKeeper may not hold them all, so some are
 * committed ahead, where nothing reads them. A note says whose they are until the commit that adds their tables.
 * Closing this removes what that commit has not taken over.
 */
public final class Staging implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Staging.class);

    /** An entry is sent twice, as itself and in the log, and the last commit needs room for the definitions. */
    private static final int COMMIT_CHARACTERS = 100_000;

    private final Node node;
    private final Set<UUID> tables = new HashSet<>();
    private final Set<UUID> noted = new HashSet<>();
    private final List<Consumer<Transaction>> pending = new ArrayList<>();
    private long pendingCharacters;

    Staging(Node node) {
        this.node = node;
    }

    /** Removes what processes that have ended left behind. */
    public static void clearAbandoned(Node node) {
        Snapshot latest = node.latest();
        latest.below(Key.STAGED).forEach((note, process) -> {
            if (latest.hosts().stream().noneMatch(host -> host.process().equals(process))) {
                remove(UUID.fromString(Iterables.getLast(note.names())), node);
            }
        });
    }

    <T> void put(UUID table, Key<T> key, T value) {
        tables.add(table);
        pending.add(transaction -> transaction.put(key, value));
        pendingCharacters += key.path().length() + Codec.encode(value).length();
        if (pendingCharacters > COMMIT_CHARACTERS) {
            commitAhead();
        }
    }

    private void commitAhead() {
        node.job().requireNotCancelled();
        List<UUID> fresh = tables.stream().filter(noted::add).toList();
        Committer.require(node.commit(transaction -> {
            fresh.forEach(table ->
                    transaction.put(Key.STAGED.child(table), node.committer().process()));
            pending.forEach(entry -> entry.accept(transaction));
        }));
        pending.clear();
        pendingCharacters = 0;
    }

    /** For the commit that adds the tables. A note is never updated, so that is rejected exactly if one is gone. */
    void addTo(Transaction transaction) {
        noted.forEach(table -> transaction.remove(Key.STAGED.child(table), 0));
        pending.forEach(entry -> entry.accept(transaction));
    }

    @Override
    public void close() {
        try {
            noted.forEach(table -> remove(table, node));
        } catch (PenstockException e) {
            LOG.warn("The entries of a failed RESTORE stay until the next start: {}", e.getMessage());
        }
    }

    private static void remove(UUID table, Node node) {
        node.commit(transaction -> {
            if (transaction.snapshot().get(Key.STAGED.child(table)).isPresent()) {
                transaction.remove(Key.STAGED.child(table));
                transaction.removeContents(table);
            }
        });
    }
}

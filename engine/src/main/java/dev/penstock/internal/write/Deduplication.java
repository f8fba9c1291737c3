package dev.penstock.internal.write;

import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Part;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.commit.Transaction;
import dev.penstock.internal.table.MergeTree;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/** Checks and records the tokens of one commit, so that a token and its rows are stored together or not at all. */
public final class Deduplication {
    private final Transaction transaction;
    private final Snapshot before;
    private final Map<UUID, Long> windows = new LinkedHashMap<>();

    Deduplication(Transaction transaction) {
        this.transaction = transaction;
        this.before = transaction.snapshot();
    }

    /** Lets the rows of a partition that is dropped be inserted again. */
    public static void forget(Table table, Part.Partition partition, Transaction transaction) {
        String prefix = key(table, partition, "").path();
        transaction.snapshot().below(Key.tokens(table.id())).keySet().stream()
                .filter(key -> key.path().startsWith(prefix))
                .forEach(transaction::remove);
    }

    /** Whether a part is new. The parts of one commit may share a token. */
    boolean admit(MergeTree tree, Part.Partition partition, String token) {
        if (tree.deduplicationWindow() == 0) {
            return true;
        }
        Key<Long> key = key(tree.table(), partition, token);
        if (before.get(key).isPresent()) {
            return false;
        }
        transaction.put(
                key,
                transaction.snapshot().get(Key.lastBlock(tree.table().id())).orElse(0L) + 1);
        windows.put(tree.table().id(), tree.deduplicationWindow());
        return true;
    }

    void forgetOldTokens() {
        windows.forEach((table, window) -> transaction.snapshot().below(Key.tokens(table)).entrySet().stream()
                .sorted(Map.Entry.<Key<Long>, Long>comparingByValue().reversed())
                .skip(window)
                .forEach(token -> transaction.remove(token.getKey())));
    }

    private static Key<Long> key(Table table, Part.Partition partition, String token) {
        return Key.tokens(table.id()).child(partition.id() + "_" + token);
    }
}

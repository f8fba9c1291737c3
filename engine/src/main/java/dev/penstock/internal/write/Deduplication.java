package dev.penstock.internal.write;

import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.commit.Transaction;
import dev.penstock.internal.table.MergeTree;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/** Checks and records the tokens of one commit, so that a token and its rows are stored together or not at all. */
final class Deduplication {
    private final Transaction transaction;
    private final Snapshot before;
    private final Map<UUID, Long> windows = new LinkedHashMap<>();

    Deduplication(Transaction transaction) {
        this.transaction = transaction;
        this.before = transaction.snapshot();
    }

    /** Whether a part is new. The parts of one commit may share a token. */
    boolean admit(MergeTree tree, String token, long block) {
        if (tree.deduplicationWindow() == 0) {
            return true;
        }
        Key<Long> key = Key.tokens(tree.table().id()).child(token);
        if (before.get(key).isPresent()) {
            return false;
        }
        transaction.put(key, block);
        windows.put(tree.table().id(), tree.deduplicationWindow());
        return true;
    }

    void forgetOldTokens() {
        windows.forEach((table, window) -> transaction.snapshot().below(Key.tokens(table)).entrySet().stream()
                .sorted(Map.Entry.<Key<Long>, Long>comparingByValue().reversed())
                .skip(window)
                .forEach(token -> transaction.remove(token.getKey())));
    }
}

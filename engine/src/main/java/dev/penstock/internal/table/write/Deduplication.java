package dev.penstock.internal.table.write;

import dev.penstock.internal.meta.catalog.DeduplicationTokens;
import dev.penstock.internal.meta.catalog.DeduplicationTokens.Token;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.table.definition.MergeTree;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks and records the tokens of one commit, so that a token and its rows are stored together or not at all. */
public final class Deduplication {
    private static final int PAGE_TOKENS = 64;

    private final Transaction transaction;
    private final List<MergeTree> shards;
    private final Map<String, Set<String>> partitionsOnShards = new HashMap<>();
    private final long nowMillis;
    private final Map<UUID, Window> windows = new LinkedHashMap<>();

    /**
     * @param shards the tables among which an INSERT is divided. A random sharding key sends a repeat's rows elsewhere, so a token
     *     that any of them has counts for all
     */
    Deduplication(Transaction transaction, List<MergeTree> shards, Instant now) {
        this.shards = shards;
        this.transaction = transaction;
        this.nowMillis = now.toEpochMilli();
    }

    /** Lets rows that are dropped be inserted again. */
    public static void forget(Table table, Predicate<Token> dropped, Transaction transaction) {
        transaction
                .snapshot()
                .below(StoreKey.tokens(table.id()))
                .forEach((key, page) -> store(
                        key, page.tokens().stream().filter(dropped.negate()).toList(), transaction));
    }

    private static void store(StoreKey<DeduplicationTokens> key, List<Token> tokens, Transaction transaction) {
        if (tokens.isEmpty()) {
            transaction.remove(key);
        } else if (!transaction.snapshot().get(key).equals(Optional.of(new DeduplicationTokens(tokens)))) {
            transaction.put(key, new DeduplicationTokens(tokens));
        }
    }

    /** Whether a part is new. The parts of one commit may share a token. */
    boolean admit(MergeTree tree, Part.Partition partition, String digest) {
        if (tree.deduplicationWindow() == 0) {
            return true;
        }
        long block = transaction
                        .snapshot()
                        .get(StoreKey.lastBlock(tree.table().id()))
                        .orElse(0L)
                + 1;
        return !partitionsOnShards
                        .computeIfAbsent(digest, this::partitionsOnShards)
                        .contains(partition.id())
                && window(tree).admit(new Token(partition.id(), digest, block, nowMillis));
    }

    private Set<String> partitionsOnShards(String digest) {
        return shards.stream()
                .flatMap(tree -> window(tree).partitionsWith(digest))
                .collect(Collectors.toSet());
    }

    private Window window(MergeTree tree) {
        return windows.computeIfAbsent(tree.table().id(), table -> new Window(tree));
    }

    /** After the parts have their block numbers, which give the pages their order. */
    void record() {
        windows.values().forEach(Window::record);
    }

    /** A table's tokens. Its oldest page may still hold some that no longer count. */
    private final class Window {
        private final MergeTree tree;
        private final Map<StoreKey<DeduplicationTokens>, DeduplicationTokens> pages;
        private final List<Token> earlier;
        private final Map<List<String>, Token> added = new LinkedHashMap<>();

        Window(MergeTree tree) {
            this.tree = tree;
            this.pages =
                    transaction.snapshot().below(StoreKey.tokens(tree.table().id()));
            this.earlier = pages.values().stream()
                    .flatMap(page -> page.tokens().stream())
                    .toList();
        }

        Stream<String> partitionsWith(String digest) {
            return earlier.subList(outdated(earlier), earlier.size()).stream()
                    .filter(old -> old.digest().equals(digest))
                    .map(Token::partition);
        }

        boolean admit(Token token) {
            boolean known = partitionsWith(token.digest()).anyMatch(token.partition()::equals);
            if (!known) {
                added.putIfAbsent(List.of(token.partition(), token.digest()), token);
            }
            return !known;
        }

        private int outdated(List<Token> tokens) {
            int count = (int) Math.max(0, tokens.size() - tree.deduplicationWindow());
            while (count < tokens.size()
                    && (tokens.get(tokens.size() - 1).millis()
                                            - tokens.get(count).millis())
                                    / 1000
                            > tree.deduplicationSeconds()) {
                count++;
            }
            return count;
        }

        void record() {
            if (added.isEmpty()) {
                return;
            }
            int outdated = outdated(
                    Stream.concat(earlier.stream(), added.values().stream()).toList());
            long block = transaction
                    .snapshot()
                    .get(StoreKey.lastBlock(tree.table().id()))
                    .orElseThrow();
            StoreKey<DeduplicationTokens> open =
                    StoreKey.tokens(tree.table().id()).child(String.format(Locale.ROOT, "%019d", block));
            List<Token> tokens = new ArrayList<>();
            int pagesLeft = pages.size();
            for (Map.Entry<StoreKey<DeduplicationTokens>, DeduplicationTokens> page : pages.entrySet()) {
                List<Token> held = page.getValue().tokens();
                pagesLeft--;
                if (pagesLeft == 0 && held.size() < PAGE_TOKENS) {
                    open = page.getKey();
                    tokens.addAll(held.subList(Math.max(0, Math.min(held.size(), outdated)), held.size()));
                } else if (held.size() <= outdated) {
                    transaction.remove(page.getKey());
                }
                outdated -= held.size();
            }
            tokens.addAll(added.values());
            store(open, List.copyOf(tokens), transaction);
        }
    }
}

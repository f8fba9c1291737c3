package dev.penstock.internal.meta.catalog;

import java.util.List;

/** Some of a table's deduplication tokens, oldest first. They are kept in pages so that one commit can drop them all. */
public record DeduplicationTokens(List<Token> tokens) {
    public record Token(String partition, String digest, long block, long millis) {}
}

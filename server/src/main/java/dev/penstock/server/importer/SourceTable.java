package dev.penstock.server.importer;

import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A table, a view or a dictionary in ClickHouse.
 *
 * @param statement its CREATE, in which ClickHouse may have hidden secrets
 * @param storage the table that holds its rows: itself, or the inner table of a materialized view
 * @param storageEngine the engine of that table
 */
record SourceTable(QualifiedName name, String engine, String statement, QualifiedName storage, String storageEngine) {
    private static final Set<String> UNPARTITIONED_ENGINES = Set.of("Memory", "Log", "TinyLog", "StripeLog", "Join");
    private static final Pattern COLLECTION = Pattern.compile(" ENGINE = Kafka\\((?:(\\w+)|`([^`\\\\]+)`)[,)]");

    boolean isKafka() {
        return engine.equals("Kafka");
    }

    boolean isRefreshable() {
        return engine.equals("MaterializedView") && statement.matches("(?s).*? REFRESH (EVERY|AFTER|DEPENDS) .*");
    }

    /** Whether it is a dictionary that loads a table of its own server. */
    boolean isLocalDictionary() {
        return engine.equals("Dictionary") && statement.contains(" SOURCE(CLICKHOUSE(");
    }

    boolean hasParts() {
        return storageEngine.endsWith("MergeTree");
    }

    /** Whether merges combine its rows, so that the order in which they were inserted matters. */
    boolean collapses() {
        return hasParts() && !storageEngine.matches("(Replicated|Shared)?MergeTree");
    }

    boolean hasRowsToCopy() {
        return hasParts() || UNPARTITIONED_ENGINES.contains(storageEngine);
    }

    /** ClickHouse cannot select from a Set, and a KeeperMap has no partitions that could be replaced. */
    boolean needsFillingByHand() {
        return storageEngine.equals("Set") || storageEngine.equals("KeeperMap");
    }

    /** The named collection of a Kafka table. */
    Optional<String> collection() {
        return COLLECTION
                .matcher(statement)
                .results()
                .findFirst()
                .filter(unused -> isKafka())
                .map(match -> Objects.requireNonNullElse(match.group(1), match.group(2)));
    }

    /** Without the statement, which may have secrets. */
    @Override
    public String toString() {
        return name.toString();
    }
}

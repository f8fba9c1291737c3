package dev.penstock.internal.table;

import static dev.penstock.internal.error.ErrorCode.UNKNOWN_STORAGE;

import dev.penstock.internal.catalog.Catalog;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.error.Suggestions;
import dev.penstock.internal.syntax.EngineClause;
import dev.penstock.internal.type.Quoting;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The engines that a table can have. */
public enum TableEngine {
    MERGE_TREE("MergeTree"),
    REPLACING_MERGE_TREE("ReplacingMergeTree"),
    SUMMING_MERGE_TREE("SummingMergeTree"),
    AGGREGATING_MERGE_TREE("AggregatingMergeTree"),
    COALESCING_MERGE_TREE("CoalescingMergeTree"),
    COLLAPSING_MERGE_TREE("CollapsingMergeTree"),
    VERSIONED_COLLAPSING_MERGE_TREE("VersionedCollapsingMergeTree"),
    NULL("Null"),
    MEMORY("Memory"),
    LOG("Log"),
    TINY_LOG("TinyLog"),
    STRIPE_LOG("StripeLog"),
    KAFKA("Kafka"),
    KEEPER_MAP("KeeperMap"),
    DISTRIBUTED("Distributed");

    private static final Pattern KNOWN_TO_CLICKHOUSE = Pattern.compile(
            "GraphiteMergeTree|Buffer|Merge|Join|Set|Dictionary|File|URL|S3|S3Queue|MySQL|PostgreSQL|RabbitMQ|NATS");

    private final String spelling;

    TableEngine(String spelling) {
        this.spelling = spelling;
    }

    public static TableEngine of(EngineClause clause) {
        String name = clause.unreplicated().name();
        return Arrays.stream(values())
                .filter(engine -> engine.spelling.equals(name))
                .findFirst()
                .orElseThrow(() -> KNOWN_TO_CLICKHOUSE.matcher(name).matches()
                        ? PenstockException.unsupported("Table engine " + name)
                        : new PenstockException(
                                UNKNOWN_STORAGE,
                                "Unknown table engine " + Quoting.name(name)
                                        + Suggestions.hint(
                                                name,
                                                Arrays.stream(values())
                                                        .map(engine -> engine.spelling)
                                                        .toList())));
    }

    public Stream<Table> tablesIn(Catalog catalog) {
        return catalog.tables().stream().filter(this::isEngineOf);
    }

    public boolean isEngineOf(Table table) {
        return table.engineName().equals(spelling);
    }

    boolean hasParts() {
        return this != NULL && this != KAFKA && this != KEEPER_MAP && this != DISTRIBUTED;
    }

    public boolean isMergeTree() {
        return spelling.endsWith("MergeTree");
    }
}

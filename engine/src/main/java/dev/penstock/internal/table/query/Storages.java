package dev.penstock.internal.table.query;

import static dev.penstock.spi.ErrorCode.INFINITE_LOOP;
import static dev.penstock.spi.ErrorCode.UNKNOWN_STORAGE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** Finds the {@link Storage} of a table by its engine's name. */
public final class Storages {
    private static final Pattern KNOWN_TO_CLICKHOUSE =
            Pattern.compile("GraphiteMergeTree|Alias|Arrow\\w+|Azure(BlobStorage|Queue)|COSN"
                    + "|DeltaLake\\w*|Dictionary|EmbeddedRocksDB|Executable(Pool)?|File(Log)?|GCS|GenerateRandom|HDFS|Hive|Hudi|Iceberg\\w*"
                    + "|[JO]DBC|Loop|(Materialized)?PostgreSQL|MongoDB|MySQL|NATS|OSS|Paimon\\w*|RabbitMQ|Redis|S3(Queue)?|SQLite"
                    + "|Fuzz\\w+|QueryRunner|Remote(Secure)?|TimeSeries|URL|YTsaurus");

    private final Map<String, Storage> byEngine = new LinkedHashMap<>();

    public Storages(Storage... families) {
        for (Storage family : families) {
            family.engines().forEach(engine -> byEngine.put(engine, family));
        }
    }

    public Storage of(EngineClause clause) {
        String name = clause.unreplicated().name();
        Storage storage = byEngine.get(name);
        if (storage != null) {
            return storage;
        }
        throw KNOWN_TO_CLICKHOUSE.matcher(name).matches()
                ? PenstockException.unsupported("Table engine " + name)
                : new PenstockException(
                        UNKNOWN_STORAGE,
                        "Unknown table engine " + SqlQuoting.name(name) + Suggestions.hint(name, byEngine.keySet()));
    }

    /** Empty for a view or a dictionary. */
    public Optional<Storage> find(Table table) {
        return table.definition() instanceof TableDefinition definition
                ? Optional.of(of(definition.engine()))
                : Optional.empty();
    }

    /** For the code that is particular to one engine. */
    public <S extends Storage> S get(Class<S> type) {
        return byEngine.values().stream()
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst()
                .orElseThrow();
    }

    public boolean has(Table table, Storage.Feature feature) {
        return find(table)
                .filter(storage -> storage.features().contains(feature))
                .isPresent();
    }

    public Optional<MergeTree> mergeTree(Table table) {
        return find(table).flatMap(storage -> storage.mergeTree(table));
    }

    public Optional<TableName> destination(Table table, Snapshot snapshot) {
        return find(table).flatMap(storage -> storage.destination(table, snapshot));
    }

    public Optional<Table> localTable(Table table, Snapshot snapshot) {
        return find(table).flatMap(storage -> storage.localTable(table, snapshot));
    }

    public List<ShardTarget> shards(Table table, Snapshot snapshot) {
        return find(table).map(storage -> storage.shards(table, snapshot)).orElse(List.of());
    }

    /** The table, then its local table, and so on to the one that stores the rows. */
    public List<Table> chain(Table table, Snapshot snapshot) {
        List<Table> chain = new ArrayList<>();
        for (Table next = table; next != null; next = localTable(next, snapshot).orElse(null)) {
            if (chain.contains(next)) {
                throw new PenstockException(INFINITE_LOOP, next.name() + " is defined by itself");
            }
            chain.add(next);
        }
        return chain;
    }

    public Optional<StoreKey<String>> rowEntries(Table table) {
        return find(table).flatMap(storage -> storage.rowEntries(table));
    }

    /** The same for all tables that share their rows: the replicas of a table, or the KeeperMaps of a path. */
    public UUID storageId(Table table) {
        return rowEntries(table).isPresent()
                ? UUID.nameUUIDFromBytes(table.placement().path().getBytes(UTF_8))
                : table.id();
    }

    /** Removes a table from the transaction's node. What it shares with others goes with the last of them. */
    public void drop(Table table, Transaction transaction) {
        transaction.remove(table);
        rowEntries(table)
                .filter(rows -> transaction.snapshot().tablesEverywhere().noneMatch(table::sharesPathWith))
                .ifPresent(transaction::removeBelow);
    }
}

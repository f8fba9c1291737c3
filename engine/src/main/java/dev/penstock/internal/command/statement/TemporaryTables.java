package dev.penstock.internal.command.statement;

import static dev.penstock.spi.ErrorCode.INCORRECT_QUERY;
import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.Create;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.query.Transactions;
import dev.penstock.internal.table.storage.LogStorage;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The temporary tables of this node's sessions. They are ordinary tables, in a hidden database for each session. Only this
 * process knows which session owns a database, so after a restart none has an owner, and all are dropped.
 */
public final class TemporaryTables {
    private static final int MOST_IN_A_SESSION = 100;
    private static final int MOST_ON_A_NODE = 1000;

    private final Map<UUID, Session> owners = new ConcurrentHashMap<>();

    static Set<String> namesIn(Session session, Catalog catalog) {
        return catalog.findDatabase(Database.temporaryName(session.id())).stream()
                .flatMap(database -> catalog.tablesEvenIfDetached(database.name()).stream())
                .filter(table -> !table.detached())
                .map(table -> table.name().table())
                .collect(Collectors.toSet());
    }

    /** The runner gets the CREATE with the session's database in its name. */
    void create(Create create, Session session, QueryContext context, BiConsumer<Statement, QueryContext> runner) {
        TableDefinition given = (TableDefinition) create.definition();
        EngineClause engine =
                given.engine().name().isEmpty() ? given.engine().withName(LogStorage.TEMPORARY_ENGINE) : given.engine();
        if (engine.isReplicated() || context.storages().of(engine).features().contains(Storage.Feature.SHARED)) {
            throw new PenstockException(
                    INCORRECT_QUERY,
                    "A temporary table cannot have the engine " + engine.name() + ", which reaches beyond its node");
        }
        TableName name = context.resolve(create.name());
        Database database = new Database(session.id(), context.snapshot().hostId(), name.requireDatabase(), "", false);
        if (context.catalog().tableEvenIfDetached(name).isEmpty()) {
            requireRoom(database, context.catalog());
        }
        owners.put(session.id(), session);
        Snapshot snapshot = context.snapshot();
        if (snapshot.get(StoreKey.of(database)).isEmpty()) {
            context.transactions().commitOrFail(transaction -> transaction.put(StoreKey.of(database), database));
            snapshot = snapshot.with(StoreKey.of(database), database, 0);
        }
        runner.accept(
                new Create(name, create.ifExists(), given.withEngine(engine), create.origin(), create.populates()),
                context.over(snapshot));
    }

    /** A session whose tables are all dropped counts as one table, since its database stays. */
    private static void requireRoom(Database own, Catalog catalog) {
        Map<String, Long> counts = catalog.tablesEvenIfDetached().stream()
                .collect(Collectors.groupingBy(table -> table.name().requireDatabase(), Collectors.counting()));
        long all = catalog.databases().stream()
                .filter(Database::isTemporary)
                .mapToLong(database -> counts.getOrDefault(database.name(), 1L))
                .sum();
        if (counts.getOrDefault(own.name(), 0L) >= MOST_IN_A_SESSION || all >= MOST_ON_A_NODE) {
            throw new PenstockException(
                    LIMIT_EXCEEDED,
                    "A session can have %d temporary tables, and a node %d. Drop some, or end their sessions"
                            .formatted(MOST_IN_A_SESSION, MOST_ON_A_NODE));
        }
    }

    /** Drops the tables of the sessions that have ended. */
    public void dropAbandoned(QueryEnvironment environment) {
        Instant now = environment.clock().instant();
        owners.values().removeIf(session -> session.hasExpired(now));
        Transactions transactions = environment.transactions();
        if (transactions.outage().isZero()
                && abandoned(transactions.latest()).findAny().isPresent()) {
            transactions.commit(transaction -> {
                Snapshot before = transaction.snapshot();
                abandoned(before).forEach(database -> {
                    before.catalog()
                            .tablesEvenIfDetached(database.name())
                            .forEach(table -> environment.tables().storages().drop(table, transaction));
                    transaction.remove(StoreKey.of(database));
                });
            });
        }
    }

    private Stream<Database> abandoned(Snapshot snapshot) {
        return snapshot.catalog().databases().stream()
                .filter(database -> database.isTemporary() && !owners.containsKey(database.id()));
    }
}

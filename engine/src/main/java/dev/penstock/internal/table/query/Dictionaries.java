package dev.penstock.internal.table.query;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.QUERY_WAS_CANCELLED;

import dev.penstock.PenstockException;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.function.Dictionary;
import dev.penstock.internal.sql.syntax.Definition.DictionaryDefinition;
import dev.penstock.internal.sql.syntax.Statement.ObjectKind;
import dev.penstock.internal.sql.syntax.TableName;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps each dictionary in memory from its first use, and loads it again at the first use after its lifetime. */
public final class Dictionaries {
    private record Loaded(Dictionary dictionary, Instant time) {}

    private static final long CANCEL_CHECK_MILLIS = 100;

    private final Map<UUID, Loaded> loaded = new ConcurrentHashMap<>();
    private final Set<UUID> loading = new HashSet<>();

    Dictionary get(TableName name, QueryContext context) {
        Table table = require(name, context.catalog());
        long lifetime = ((DictionaryDefinition) table.definition()).maximumLifetimeSeconds();
        Loaded known = loaded.get(table.id());
        return known != null
                        && (lifetime == 0 || context.now().isBefore(known.time().plusSeconds(lifetime)))
                ? known.dictionary()
                : loadOnce(table, known, context);
    }

    /**
     * Of those who need a dictionary at once, one loads it and the others take its result. If that load fails or is
     * cancelled, the next tries. The load is planned before its turn, so a turn never waits for another dictionary's.
     */
    private Dictionary loadOnce(Table table, @Nullable Loaded expired, QueryContext context) {
        Supplier<Dictionary> loader = loader(table, context);
        awaitTurn(table.id(), context.executor());
        try {
            Loaded latest = loaded.get(table.id());
            return latest == null || (expired != null && latest.time().equals(expired.time()))
                    ? keep(table, context.job().withoutQueueing(loader), context)
                    : latest.dictionary();
        } finally {
            endTurn(table.id());
        }
    }

    private synchronized void awaitTurn(UUID dictionary, PlanExecutor executor) {
        try {
            while (!loading.add(dictionary)) {
                wait(CANCEL_CHECK_MILLIS);
                executor.requireNotCancelled();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PenstockException(
                    QUERY_WAS_CANCELLED, "The statement was interrupted while it waited for a dictionary", e);
        }
    }

    private synchronized void endTurn(UUID dictionary) {
        loading.remove(dictionary);
        notifyAll();
    }

    public void reload(TableName name, QueryContext context) {
        Table table = require(name, context.catalog());
        keep(table, loader(table, context).get(), context);
    }

    /** Frees those that were dropped or detached. */
    public void retain(Catalog catalog) {
        loaded.keySet().retainAll(catalog.tables().stream().map(Table::id).collect(Collectors.toSet()));
    }

    /** All sessions share the result, so none of their settings may shape it. */
    private static Supplier<Dictionary> loader(Table table, QueryContext context) {
        return DictionarySource.of(table).orElseThrow().loader(context.withDefaultSettings());
    }

    private Dictionary keep(Table table, Dictionary dictionary, QueryContext context) {
        loaded.merge(
                table.id(),
                new Loaded(dictionary, context.now()),
                (known, fresh) -> known.time().isAfter(fresh.time()) ? known : fresh);
        return dictionary;
    }

    private static Table require(TableName name, Catalog catalog) {
        return catalog.find(name)
                .filter(table -> table.is(ObjectKind.DICTIONARY))
                .orElseThrow(() -> new PenstockException(BAD_ARGUMENTS, "Dictionary " + name + " does not exist"));
    }
}

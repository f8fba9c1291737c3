package dev.penstock.internal.node;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.catalog.Catalog;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.function.Dictionary;
import dev.penstock.internal.syntax.Definition.DictionaryDefinition;
import dev.penstock.internal.syntax.Statement.Subject;
import dev.penstock.internal.syntax.TableName;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Keeps each dictionary in memory from its first use, and loads it again at the first use after its lifetime. */
public final class Dictionaries {
    private record Loaded(Dictionary dictionary, Instant time) {}

    private final Map<UUID, Loaded> loaded = new ConcurrentHashMap<>();

    Dictionary get(TableName name, QueryContext context) {
        Table table = require(name, context.catalog());
        long lifetime = ((DictionaryDefinition) table.definition()).maximumLifetimeSeconds();
        Loaded known = loaded.get(table.id());
        return known != null
                        && (lifetime == 0 || context.now().isBefore(known.time().plusSeconds(lifetime)))
                ? known.dictionary()
                : load(table, context);
    }

    public void reload(TableName name, QueryContext context) {
        load(require(name, context.catalog()), context);
    }

    /** Frees those that were dropped or detached. */
    public void retain(Catalog catalog) {
        loaded.keySet().retainAll(catalog.tables().stream().map(Table::id).collect(Collectors.toSet()));
    }

    /** All sessions share the result, so none of their settings may shape it. */
    private Dictionary load(Table table, QueryContext context) {
        Dictionary dictionary = DictionarySource.of(table).orElseThrow().load(context.withDefaultSettings());
        loaded.merge(
                table.id(),
                new Loaded(dictionary, context.now()),
                (known, fresh) -> known.time().isAfter(fresh.time()) ? known : fresh);
        return dictionary;
    }

    private static Table require(TableName name, Catalog catalog) {
        return catalog.find(name)
                .filter(table -> table.is(Subject.DICTIONARY))
                .orElseThrow(() -> new PenstockException(BAD_ARGUMENTS, "Dictionary " + name + " does not exist"));
    }
}

package dev.penstock.internal.table.query;

import static dev.penstock.spi.ErrorCode.UNKNOWN_TABLE;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.sql.syntax.TableName;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The tables of the database {@code system}. They describe the layers above this one, which add them at start-up. */
public final class SystemTables {
    private final Map<String, SystemTable> byName = Collections.synchronizedMap(new TreeMap<>());

    public void add(SystemTable table) {
        byName.put(table.name(), table);
    }

    public List<SystemTable> all() {
        return List.copyOf(byName.values());
    }

    public Optional<SystemTable> find(TableName name) {
        return Database.SYSTEM.equals(name.database())
                ? Optional.ofNullable(byName.get(name.table()))
                : Optional.empty();
    }

    public SystemTable table(TableName name) {
        return find(name)
                .orElseThrow(() -> new PenstockException(
                        UNKNOWN_TABLE,
                        "Table " + name + " does not exist or is not supported"
                                + Suggestions.hint(name.table(), byName.keySet())));
    }
}

package dev.penstock.internal.meta.catalog;

import static dev.penstock.spi.ErrorCode.UNKNOWN_DATABASE;
import static dev.penstock.spi.ErrorCode.UNKNOWN_TABLE;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The databases and tables of a snapshot, by name. A detached one is hidden, but its name stays taken. */
public final class Catalog {
    private final Map<String, Database> databases = new TreeMap<>();
    private final Map<TableName, Table> tables =
            new TreeMap<>(Comparator.comparing(TableName::requireDatabase).thenComparing(TableName::table));
    private final Map<TableName, List<Table>> viewsBySource = new HashMap<>();

    Catalog(Collection<Database> allDatabases, Collection<Table> allTables) {
        allDatabases.forEach(database -> databases.put(database.name(), database));
        allTables.forEach(table -> tables.put(table.name(), table));
        for (Table table : tables()) {
            table.source()
                    .filter(unused -> !table.dormant())
                    .ifPresent(source -> viewsBySource
                            .computeIfAbsent(source, unused -> new ArrayList<>())
                            .add(table));
        }
    }

    public List<Database> databases() {
        return databases.values().stream()
                .filter(database -> !database.detached())
                .toList();
    }

    public List<Table> tables() {
        return tables.values().stream().filter(this::isAttached).toList();
    }

    public List<Table> tablesEvenIfDetached() {
        return List.copyOf(tables.values());
    }

    public List<Table> tablesEvenIfDetached(String database) {
        return tables.values().stream()
                .filter(table -> database.equals(table.name().database()))
                .toList();
    }

    public Optional<Database> databaseEvenIfDetached(String name) {
        return Optional.ofNullable(databases.get(name));
    }

    public Optional<Table> tableEvenIfDetached(TableName name) {
        return Optional.ofNullable(tables.get(name));
    }

    public Optional<Database> findDatabase(String name) {
        return databaseEvenIfDetached(name).filter(database -> !database.detached());
    }

    /** Where a table's rows are: in itself, or for a view without TO in its inner table. */
    public Table storage(Table table) {
        return table.inner().flatMap(this::find).orElse(table);
    }

    public Optional<Table> find(TableName name) {
        return tableEvenIfDetached(name).filter(this::isAttached);
    }

    public Database database(String name) {
        return findDatabase(name)
                .orElseThrow(() -> new PenstockException(
                        UNKNOWN_DATABASE,
                        "Database " + SqlQuoting.name(name)
                                + (databases.containsKey(name)
                                        ? " is detached. Use ATTACH DATABASE"
                                        : " does not exist" + Suggestions.hint(name, databases.keySet()))));
    }

    /** The name has its database. */
    public Table table(TableName name) {
        return find(name).orElseThrow(() -> {
            if (name.requireDatabase().startsWith(Database.TEMPORARY_PREFIX)) {
                return new PenstockException(
                        UNKNOWN_TABLE,
                        "Temporary table " + SqlQuoting.name(name.table()) + " does not exist in this session");
            }
            String database = database(name.requireDatabase()).name();
            List<String> neighbours = tables().stream()
                    .map(Table::name)
                    .filter(each -> database.equals(each.database()))
                    .map(TableName::table)
                    .toList();
            return new PenstockException(
                    UNKNOWN_TABLE,
                    "Table " + name
                            + (tables.containsKey(name)
                                    ? " is detached. Use ATTACH TABLE"
                                    : " does not exist" + Suggestions.hint(name.table(), neighbours)));
        });
    }

    public boolean isTemporary(TableName name) {
        return findDatabase(name.requireDatabase())
                .filter(Database::isTemporary)
                .isPresent();
    }

    /** The materialized views that receive a table's new rows. */
    public List<Table> views(TableName source) {
        return viewsBySource.getOrDefault(source, List.of());
    }

    private boolean isAttached(Table table) {
        return table.isBuiltIn()
                || (!table.detached()
                        && findDatabase(table.name().requireDatabase()).isPresent());
    }
}

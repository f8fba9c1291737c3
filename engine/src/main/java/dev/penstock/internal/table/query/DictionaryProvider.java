package dev.penstock.internal.table.query;

import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.function.Dictionary;
import dev.penstock.internal.sql.syntax.TableName;

/** The dictionaries of a node, as statements use them. */
public interface DictionaryProvider {
    /**
     * A dictionary, or the index of a Join table. A statement that only plans a lookup, such as CREATE VIEW, must not
     * depend on the source. So where a dictionary cannot be loaded, a statement gets one that fails once it is read.
     */
    Dictionary get(TableName name, QueryContext context);

    /** The dictionary's rows, for a query that reads it as a table. */
    TableInput rows(TableName name, QueryContext context);

    /** Refuses a new dictionary that could never be loaded. As in ClickHouse, its source need not exist yet. */
    void check(Table dictionary, QueryContext context);

    void reload(TableName name, QueryContext context);

    /** Reloads those that have been used. One that fails does not keep the others from it. */
    void reloadAll(QueryContext context);
}

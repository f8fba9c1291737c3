package dev.penstock.internal.syntax;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

public sealed interface Statement {
    /** Statements that return rows and change nothing. */
    sealed interface Reading extends Statement {}

    /** DDL: statements that change the catalog. */
    sealed interface Defining extends Statement {}

    record SelectStatement(Query query) implements Reading {}

    /** Shows the plan of a query, or else its canonical text. */
    record Explain(Query query, boolean showsSyntax) implements Reading {}

    record ShowDatabases(@Nullable NameFilter filter) implements Reading {}

    record ShowTables(
            @Nullable String database,
            boolean withEngines,
            @Nullable NameFilter filter) implements Reading {}

    /** {@code LIKE 'pattern'} and its variants, by the function that tests it. */
    record NameFilter(String function, String pattern) {}

    record ShowDictionaries(
            @Nullable String database, @Nullable NameFilter filter) implements Reading {}

    record ShowColumns(
            TableName table, boolean full, @Nullable NameFilter filter) implements Reading {}

    record ShowCreateDatabase(String name) implements Reading {}

    record ShowCreateTable(TableName name) implements Reading {}

    record Describe(Source source) implements Reading {}

    record ExistsDatabase(String name) implements Reading {}

    /** The kind of object that a statement names, as in DROP VIEW. TABLE also matches a view. */
    enum Subject {
        TABLE,
        VIEW,
        DICTIONARY
    }

    record ExistsTable(TableName name, Subject subject) implements Reading {}

    record CreateDatabase(String name, boolean ifNotExists, String comment) implements Defining {}

    /** A lenient statement has IF EXISTS or IF NOT EXISTS, and does nothing where it would otherwise fail. */
    record ChangeCollection(
            CollectionAction action,
            String name,
            boolean lenient,
            SettingsClause values,
            Map<String, Boolean> overridable,
            List<String> deleted)
            implements Defining {}

    enum CollectionAction {
        CREATE,
        ALTER,
        DROP
    }

    enum IfExists {
        FAIL,
        KEEP,
        REPLACE
    }

    /**
     * Any CREATE but that of a database.
     *
     * @param origin the table or the query after AS, which gives a table whatever its definition leaves out
     * @param filled whether it starts with rows: those of the origin, or for a view those that its source has
     */
    record Create(
            TableName name,
            IfExists ifExists,
            Definition definition,
            @Nullable Source origin,
            boolean filled) implements Defining {}

    /** The pairs apply in order. An exchange gives each table of a pair the other's name. */
    record Rename(List<Renaming> pairs, boolean exchanges) implements Defining {}

    record Renaming(TableName from, TableName to) {}

    enum Action {
        DROP,
        DETACH,
        ATTACH
    }

    /** A lenient statement has IF EXISTS or IF NOT EXISTS, and does nothing where it would otherwise fail. */
    record ChangeDatabase(Action action, String name, boolean lenient) implements Defining {}

    record ChangeTable(Action action, TableName name, Subject subject, boolean lenient) implements Defining {}

    /** INSERT ... SELECT. An empty list of columns means all ordinary columns. */
    record InsertSelect(TableName table, List<String> columns, Query query) implements Statement {}

    /** The data follows the statement, from the given byte of the text. */
    record InsertData(TableName table, List<String> columns, String format, int dataOffset) implements Statement {}

    record Alter(TableName table, List<Alteration> commands) implements Statement {}

    record Truncate(TableName table, boolean lenient) implements Statement {}

    /** OPTIMIZE TABLE. With DEDUPLICATE it lists the columns that rows are compared by, and an empty list means all. */
    record Optimize(
            TableName table,
            Alteration.Parts parts,
            boolean isFinal,
            @Nullable List<Expression> distinctBy) implements Statement {}

    /** SYSTEM STOP MERGES and its siblings, for one table or for all. */
    record SwitchMerges(@Nullable TableName table, boolean ttlOnly, boolean stopped) implements Statement {}

    /** SYSTEM RELOAD DICTIONARY, or DICTIONARIES if there is no name. */
    record ReloadDictionaries(@Nullable TableName name) implements Statement {}

    record DropSchemaCache() implements Statement {}

    /**
     * A SYSTEM statement that is accepted and does nothing, because it flushes or drops something that Penstock does
     * not keep.
     */
    record Needless() implements Statement {}

    /**
     * KILL QUERY or KILL MUTATION. It counts as a reading statement, because it changes no table and returns the
     * statements that it has cancelled.
     */
    record KillQuery(boolean ofMutations, Expression where, Mode mode) implements Reading {
        public enum Mode {
            ASYNC,
            SYNC,
            TEST
        }
    }

    record Backup(String database, String name) implements Statement {}

    /**
     * The database has one name in the backup, and gets the target's.
     *
     * @param exceptTables the names of the tables that are left out
     */
    record Restore(String database, String target, List<String> exceptTables, String name, boolean structureOnly)
            implements Statement {}

    record SetSettings(SettingsClause settings) implements Statement {}

    record Use(String database) implements Statement {}

    /** SYSTEM STOP and SYSTEM START. */
    record SetStopped(TableName table, boolean stopped) implements Defining {}

    record SyncKafka(TableName table) implements Statement {}

    /**
     * Moves a Kafka table's position. Without a topic or a partition, it moves the positions of all. The value is an
     * offset, or a time in milliseconds.
     */
    record SeekKafka(
            TableName table,
            @Nullable String topic,
            @Nullable Integer partition,
            Target target,
            @Nullable Expression value)
            implements Statement {
        public enum Target {
            EARLIEST,
            LATEST,
            OFFSET,
            TIMESTAMP
        }
    }

    record SkipKafka(TableName table) implements Statement {}

    record ReplayDeadLetters(TableName table, @Nullable Expression where) implements Statement {}

    record SyncReplica(TableName table) implements Statement {}

    /**
     * SYSTEM DROP REPLICA, from one table, database, ZooKeeper path or shard. If none is given, it means this node's
     * shard.
     */
    record DropReplica(
            String name,
            @Nullable TableName table,
            @Nullable String database,
            @Nullable String path,
            @Nullable String shard)
            implements Statement {}
}

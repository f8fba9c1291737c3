package dev.penstock.internal.syntax;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

public sealed interface Statement {
    /** Statements that return rows and change nothing. */
    sealed interface Reading extends Statement {}

    /** Statements that change the catalog. */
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

    /** What a statement calls its subject. A view counts as a table too. */
    enum Subject {
        TABLE,
        VIEW,
        DICTIONARY
    }

    record ExistsTable(TableName name, Subject subject) implements Reading {}

    record CreateDatabase(String name, boolean ifNotExists, String comment) implements Defining {}

    /** The statement is a no-op, rather than an error, where it is lenient and there is nothing to do. */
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

    /** The statement is a no-op, rather than an error, where it is lenient and there is nothing to do. */
    record ChangeDatabase(Action action, String name, boolean lenient) implements Defining {}

    record ChangeTable(Action action, TableName name, Subject subject, boolean lenient) implements Defining {}

    /** No columns means all the ordinary ones. */
    record InsertSelect(TableName table, List<String> columns, Query query) implements Statement {}

    /** The data follows the statement, from the given byte of the text. */
    record InsertData(TableName table, List<String> columns, String format, int dataOffset) implements Statement {}

    record Alter(TableName table, List<Alteration> commands) implements Statement {}

    record Truncate(TableName table, boolean lenient) implements Statement {}

    /** With DEDUPLICATE it has the columns that make rows the same, and none stands for all. */
    record Optimize(
            TableName table,
            Alteration.Parts parts,
            boolean isFinal,
            @Nullable List<Expression> distinctBy) implements Statement {}

    /** SYSTEM STOP MERGES and its siblings, for one table or for all. */
    record SwitchMerges(@Nullable TableName table, boolean ttlOnly, boolean stopped) implements Statement {}

    /** No name stands for all. */
    record ReloadDictionaries(@Nullable TableName name) implements Statement {}

    record DropSchemaCache() implements Statement {}

    /** Flushes or drops something that Penstock does not keep. */
    record Needless() implements Statement {}

    /** It changes no table, and lists the statements that it has cancelled. */
    /** KILL QUERY, or KILL MUTATION, whose condition is on system.mutations. */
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

    /** Without a topic or a partition, it moves all. The value is an offset, or a time in milliseconds. */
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

    /** From one table, one database, one path or one shard; with none of them, from this node's shard. */
    record DropReplica(
            String name,
            @Nullable TableName table,
            @Nullable String database,
            @Nullable String path,
            @Nullable String shard)
            implements Statement {}
}

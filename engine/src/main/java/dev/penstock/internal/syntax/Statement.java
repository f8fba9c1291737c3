package dev.penstock.internal.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

public sealed interface Statement {
    /** Statements that return rows and change nothing. */
    sealed interface Reading extends Statement {}

    /** Statements that change the catalog. */
    sealed interface Defining extends Statement {}

    record SelectStatement(Query query) implements Reading {}

    record ShowDatabases(@Nullable NameFilter filter) implements Reading {}

    record ShowTables(
            @Nullable String database,
            boolean withEngines,
            @Nullable NameFilter filter) implements Reading {}

    /** {@code LIKE 'pattern'} and its variants, by the function that tests it. */
    record NameFilter(String function, String pattern) {}

    record ShowCreateDatabase(String name) implements Reading {}

    record ShowCreateTable(TableName name) implements Reading {}

    record Describe(Source source) implements Reading {}

    record ExistsDatabase(String name) implements Reading {}

    record ExistsTable(TableName name, boolean viewOnly) implements Reading {}

    record CreateDatabase(String name, boolean ifNotExists, String comment) implements Defining {}

    record Create(TableName name, boolean ifNotExists, Definition definition) implements Defining {}

    enum Action {
        DROP,
        DETACH,
        ATTACH
    }

    /** The statement is a no-op, rather than an error, where it is lenient and there is nothing to do. */
    record ChangeDatabase(Action action, String name, boolean lenient) implements Defining {}

    record ChangeTable(Action action, TableName name, boolean viewOnly, boolean lenient) implements Defining {}

    /** No columns means all the ordinary ones. */
    record InsertSelect(TableName table, List<String> columns, Query query) implements Statement {}

    /** The data follows the statement, from the given byte of the text. */
    record InsertData(TableName table, List<String> columns, String format, int dataOffset) implements Statement {}

    record Optimize(TableName table, boolean isFinal) implements Statement {}

    record SetSettings(SettingsClause settings) implements Statement {}

    record Use(String database) implements Statement {}

    /** SYSTEM STOP and SYSTEM START. */
    record SetStopped(TableName table, boolean stopped) implements Defining {}

    record SyncKafka(TableName table) implements Statement {}
}

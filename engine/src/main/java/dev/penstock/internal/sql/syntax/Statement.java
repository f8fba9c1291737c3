package dev.penstock.internal.sql.syntax;

import dev.penstock.internal.base.access.EntityKind;
import dev.penstock.internal.base.access.EntityName;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.RoleSet;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A statement as written, with a record for each kind. */
public sealed interface Statement {
    /** The CREATEs of tables, views and dictionaries that the statement consists of. */
    default List<Create> creates() {
        return this instanceof Create create ? List.of(create) : List.of();
    }

    /** Statements that return rows and change nothing. */
    sealed interface ReadStatement extends Statement {}

    /** DDL: statements that change the catalog. */
    sealed interface DdlStatement extends Statement {}

    record SelectStatement(Query query) implements ReadStatement {}

    /** Shows the plan of a query, or else its canonical text. */
    record Explain(Query query, boolean showsSyntax) implements ReadStatement {}

    record ShowDatabases(@Nullable NameFilter filter) implements ReadStatement {}

    record ShowTables(
            @Nullable String database,
            boolean withEngines,
            @Nullable NameFilter filter) implements ReadStatement {}

    /** {@code LIKE 'pattern'} and its variants, by the function that tests it. */
    record NameFilter(String function, String pattern) {}

    record ShowDictionaries(
            @Nullable String database, @Nullable NameFilter filter) implements ReadStatement {}

    record ShowColumns(
            TableName table, boolean full, @Nullable NameFilter filter) implements ReadStatement {}

    record ShowTemporaryTables() implements ReadStatement {}

    record ShowCreateDatabase(String name) implements ReadStatement {}

    record ShowCreateTable(TableName name) implements ReadStatement {}

    record Describe(FromSource source) implements ReadStatement {}

    record ExistsDatabase(String name) implements ReadStatement {}

    /** The kind of object that a statement names, as in DROP VIEW. TABLE also matches a view. */
    enum ObjectKind {
        TABLE,
        VIEW,
        DICTIONARY
    }

    record ExistsTable(TableName name, ObjectKind subject) implements ReadStatement {}

    record CreateDatabase(String name, boolean ifNotExists, String comment) implements DdlStatement {}

    /** A lenient statement has IF EXISTS or IF NOT EXISTS, and does nothing where it would otherwise fail. */
    record ChangeCollection(
            CollectionAction action,
            String name,
            boolean lenient,
            SettingsClause values,
            Map<String, Boolean> overridable,
            List<String> deleted)
            implements DdlStatement {}

    /** CREATE FUNCTION, or DROP FUNCTION if there is no lambda. KEEP stands for IF NOT EXISTS and for IF EXISTS. */
    record ChangeFunction(String name, Expression.@Nullable LambdaExpression lambda, IfExists ifExists)
            implements DdlStatement {}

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
     * @param populates whether it starts with rows: those of the origin, or for a view those that its source has
     */
    record Create(
            TableName name,
            IfExists ifExists,
            Definition definition,
            @Nullable FromSource origin,
            boolean populates) implements DdlStatement {}

    /** CREATEs that PARALLEL WITH joins. Each sees the tables of those before it, and one commit makes all or none. */
    record CreateTogether(@Override List<Create> creates) implements DdlStatement {}

    /** ADD COLUMN ... CASCADE, which also adds the columns to the table's materialized views and their targets. */
    record CascadeColumns(TableName table, List<Alteration.AddColumns> commands) implements DdlStatement {}

    /** The pairs apply in order. An exchange gives each table of a pair the other's name. */
    record Rename(List<Renaming> pairs, boolean exchanges) implements DdlStatement {}

    /** A lenient pair has IF EXISTS. */
    record Renaming(TableName from, TableName to, boolean lenient) {}

    enum Action {
        DROP,
        DETACH,
        ATTACH
    }

    /** A lenient statement has IF EXISTS or IF NOT EXISTS, and does nothing where it would otherwise fail. */
    record ChangeDatabase(Action action, String name, boolean lenient) implements DdlStatement {}

    record ChangeTable(Action action, List<TableName> names, ObjectKind subject, boolean lenient)
            implements DdlStatement {}

    /** INSERT ... SELECT. An empty list of columns means all ordinary columns. */
    /** An INSERT into a table, or into a table function. */
    sealed interface Insert extends Statement {
        InsertTarget target();

        /** None for all ordinary columns. */
        List<String> columns();
    }

    sealed interface InsertTarget {}

    record IntoTable(TableName name) implements InsertTarget {}

    record IntoFunction(
            Expression.FunctionCall function, @Nullable Expression partitionBy) implements InsertTarget {}

    record InsertSelect(InsertTarget target, List<String> columns, Query query) implements Insert {}

    /**
     * The data follows the statement, from the given byte of the text.
     *
     * @param input the query that the data passes through, if there is one
     */
    record InsertData(
            InsertTarget target,
            List<String> columns,
            @Nullable InputQuery input,
            String format,
            int dataOffset) implements Insert {}

    /** A query that reads the data of its INSERT from the table function {@code input}, which declares these fields. */
    record InputQuery(Query query, List<Field> fields) {}

    record Alter(TableName table, List<Alteration> commands) implements Statement {}

    record Truncate(TableName table, boolean lenient) implements Statement {}

    /** OPTIMIZE TABLE. With DEDUPLICATE it lists the columns that rows are compared by, and an empty list means all. */
    record Optimize(
            TableName table,
            Alteration.Parts parts,
            boolean isFinal,
            @Nullable List<Expression> distinctBy,
            boolean cleansUp)
            implements Statement {}

    /** SYSTEM STOP MERGES and its siblings, for one table or for all. */
    record SwitchMerges(@Nullable TableName table, Work work, boolean stopped) implements Statement {
        public enum Work {
            MERGES,
            TTL_MERGES,
            MOVES
        }
    }

    /** SYSTEM RELOAD DICTIONARY, or DICTIONARIES if there is no name. */
    record ReloadDictionaries(@Nullable TableName name) implements Statement {}

    record DropSchemaCache() implements Statement {}

    record DropFilesystemCache() implements Statement {}

    /** SYSTEM FLUSH LOGS. It flushes all of them, whichever it names. */
    record FlushLogs() implements Statement {}

    /**
     * A SYSTEM statement that is accepted and does nothing, because it flushes or drops something that Penstock does
     * not keep.
     */
    record NoOp() implements Statement {}

    /**
     * KILL QUERY or KILL MUTATION. It counts as a reading statement, because it changes no table and returns the
     * statements that it has cancelled.
     */
    record KillQuery(boolean ofMutations, Expression where, Mode mode) implements ReadStatement {
        public enum Mode {
            ASYNC,
            SYNC,
            TEST
        }
    }

    record Backup(
            String database, BackupName name, @Nullable BackupName base) implements Statement {}

    /**
     * The database has one name in the backup, and gets the target's.
     *
     * @param exceptTables the names of the tables that are left out
     * @param base where the backup's base lies, if not where the backup says
     */
    record Restore(
            String database,
            String target,
            List<String> exceptTables,
            BackupName name,
            @Nullable BackupName base,
            Scope scope)
            implements Statement {
        /**
         * What is restored of the backup's nodes, and where.
         *
         * @param shardInBackup the only shard to restore, counted from 1, or 0 for all
         * @param replicaInBackup the same for each shard's replicas
         */
        public record Scope(boolean onCluster, boolean structureOnly, int shardInBackup, int replicaInBackup) {}
    }

    /** SET, which gives some settings values, and others their defaults again. */
    record SetSettings(SettingsClause settings, Set<String> defaults) implements Statement {
        public Settings applyTo(Settings earlier) {
            return earlier.without(defaults).with(settings.texts());
        }
    }

    record Use(String database) implements Statement {}

    record ChangeAccess(AccessChange change) implements Statement {}

    /** SET ROLE. The roles are null for DEFAULT. */
    record SetRole(@Nullable RoleSet<String> roles) implements Statement {}

    record ShowGrants(RoleSet<String> grantees) implements ReadStatement {}

    /** SHOW CREATE USER and its siblings. Without names, it shows all of the kind. */
    record ShowCreateEntities(EntityKind kind, List<EntityName> names) implements ReadStatement {}

    record ShowAccess() implements ReadStatement {}

    record CheckGrant(List<Grant> grants) implements ReadStatement {}

    /** SYSTEM STOP and SYSTEM START. */
    record SetStopped(TableName table, boolean stopped) implements DdlStatement {}

    /** SYSTEM REFRESH VIEW and its siblings. */
    record ControlView(Verb verb, TableName view) implements Statement {
        public enum Verb {
            REFRESH,
            WAIT,
            CANCEL,
            START,
            STOP
        }
    }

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

    record RebuildTable(TableName table, Alteration.Parts partition, boolean forced) implements Statement {}

    record SkipKafka(TableName table) implements Statement {}

    /** SYSTEM SKIP OUTBOX, or else SYSTEM RESEND OUTBOX. */
    record ResolveOutbox(String transactionalId, boolean skips) implements Statement {}

    record ReplayDeadLetters(TableName table, @Nullable Expression where) implements Statement {}

    /** A DELETE of dead letters that tells how many it found. */
    record DiscardDeadLetters(Expression where) implements Statement {
        public List<Alteration> commands() {
            return List.of(new Alteration.DeleteRows(new Alteration.Parts.All(), where));
        }
    }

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

package dev.penstock.internal.command.access;

import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.command.refresh.RefreshCommands;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.BackupName;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.ParsedStatement;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.ObjectKind;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.access.SystemTableRule;
import dev.penstock.internal.table.definition.BuiltInTable;
import dev.penstock.internal.table.query.InformationSchema;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.TableRights;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The privileges that each kind of statement needs before it starts. What a statement's queries read is checked where
 * they are analyzed, by {@code ReadGuard}.
 */
public final class StatementRights {
    /**
     * These need nothing here. They touch only their session, or read only through queries, or have a command that
     * checks them against what they find.
     */
    private static final Set<Class<? extends Statement>> UNCHECKED = Set.of(
            Statement.SelectStatement.class,
            Statement.Explain.class,
            Statement.ShowDatabases.class,
            Statement.ShowTables.class,
            Statement.ShowDictionaries.class,
            Statement.ShowTemporaryTables.class,
            Statement.SetSettings.class,
            Statement.SetRole.class,
            Statement.NoOp.class,
            Statement.KillQuery.class,
            Statement.ChangeAccess.class,
            Statement.ShowGrants.class,
            Statement.ShowCreateEntities.class,
            Statement.ShowAccess.class,
            Statement.CheckGrant.class);

    private final QueryContext context;
    private final Principal user;

    public StatementRights(QueryContext context) {
        this.context = context;
        this.user = context.access().holder();
    }

    /** A kind of statement that has no rule is left to those who may do everything. */
    public void require(ParsedStatement parsed) {
        Statement statement = parsed.statement();
        if (parsed.cluster() != null) {
            user.require(Grant.of(Privilege.CLUSTER));
        }
        if (!user.has(Grant.of(Privilege.ALL))
                && !UNCHECKED.contains(statement.getClass())
                && !checkedDescribing(statement)
                && !checkedWriting(statement)
                && !checkedSystem(statement)
                && !new DefinitionRights(context).checked(statement)) {
            user.require(Grant.of(Privilege.ALL));
        }
    }

    /** Each of these methods returns false if it has no rule for the statement. */
    private boolean checkedDescribing(Statement statement) {
        if (statement instanceof Statement.Use use) {
            requireShown(use.database());
        } else if (statement instanceof Statement.ExistsDatabase exists) {
            requireShown(exists.name());
        } else if (statement instanceof Statement.ShowCreateDatabase show) {
            requireShown(show.name());
        } else if (statement instanceof Statement.ExistsTable exists) {
            requireShown(context.resolve(exists.name()));
        } else if (statement instanceof Statement.ShowColumns show) {
            requireShown(context.resolve(show.table()));
        } else if (statement instanceof Statement.ShowCreateTable show) {
            requireDescribed(context.resolve(show.name()));
        } else if (statement instanceof Statement.Describe describe) {
            if (describe.source() instanceof FromSource.NamedSource named) {
                requireDescribed(context.resolve(named.name()));
            }
        } else {
            return false;
        }
        return true;
    }

    private void requireShown(String database) {
        if (!SystemTableRule.showsDatabase(user, database)) {
            user.require(Grant.of(Privilege.SHOW_DATABASES, database));
        }
    }

    private void requireShown(TableName table) {
        if (!SystemTableRule.showsTable(user, table)) {
            user.require(Privilege.SHOW_TABLES, table);
        }
    }

    private void requireDescribed(TableName table) {
        boolean isShownDictionary = user.has(Privilege.SHOW_DICTIONARIES, table)
                && context.catalog()
                        .find(table)
                        .filter(found -> found.is(ObjectKind.DICTIONARY))
                        .isPresent();
        if (!isShownDictionary
                && !SystemTableRule.showsColumns(user, table)
                && !InformationSchema.holds(table, context.catalog())) {
            user.require(Privilege.SHOW_COLUMNS, table);
        }
    }

    private boolean checkedWriting(Statement statement) {
        if (statement instanceof Statement.Insert insert) {
            // A table function checks its own rights.
            if (insert.target() instanceof Statement.IntoTable table) {
                new TableRights(context).requireInsert(context.resolve(table.name()), insert.columns());
            }
        } else if (statement instanceof Statement.Alter alter) {
            AlterRights.require(alter, context);
        } else if (statement instanceof Statement.Truncate truncate) {
            require(Privilege.TRUNCATE, truncate.table());
        } else if (statement instanceof Statement.Optimize optimize) {
            require(Privilege.OPTIMIZE, optimize.table());
            context.find(optimize.table())
                    .flatMap(Table::target)
                    .ifPresent(target -> require(Privilege.OPTIMIZE, target));
        } else if (statement instanceof Statement.Backup backup) {
            user.require(Grant.of(Privilege.BACKUP, backup.database()));
            boolean writesToS3 = backup.name() instanceof BackupName.OnS3;
            if (writesToS3) {
                user.require(Grant.of(Privilege.WRITE, Privilege.S3));
                // Whoever chooses the bucket can read the backup.
                user.require(Grant.of(Privilege.SELECT, backup.database()));
                context.snapshot()
                        .tablesEverywhere()
                        .map(Table::name)
                        .filter(name -> backup.database().equals(name.database()))
                        .forEach(user::requireAllRows);
            }
            // A base's own base may lie on S3, and is then read with the statement's keys.
            if (backup.base() instanceof BackupName.OnS3 || (writesToS3 && backup.base() != null)) {
                user.require(Grant.of(Privilege.READ, Privilege.S3));
            }
        } else if (statement instanceof Statement.Restore || statement instanceof Statement.RebuildTable) {
            // A backup holds any rows, and views that run with any rights. A rebuild reads and replaces whole
            // pipelines.
            user.require(Grant.of(Privilege.ALL));
        } else {
            return false;
        }
        return true;
    }

    private boolean checkedSystem(Statement statement) {
        if (statement instanceof Statement.SwitchMerges change) {
            Privilege privilege = switch (change.work()) {
                case MERGES -> Privilege.SYSTEM_MERGES;
                case TTL_MERGES -> Privilege.SYSTEM_TTL_MERGES;
                case MOVES -> Privilege.SYSTEM_MOVES;
            };
            require(privilege, change.table());
        } else if (statement instanceof Statement.ReloadDictionaries) {
            require(Privilege.SYSTEM_RELOAD_DICTIONARY, null);
        } else if (statement instanceof Statement.FlushLogs) {
            require(Privilege.SYSTEM_FLUSH_LOGS, null);
        } else if (statement instanceof Statement.DropSchemaCache) {
            require(Privilege.SYSTEM_DROP_FORMAT_SCHEMA_CACHE, null);
        } else if (statement instanceof Statement.DropFilesystemCache) {
            require(Privilege.SYSTEM_DROP_FILESYSTEM_CACHE, null);
        } else if (statement instanceof Statement.ControlView control) {
            require(Privilege.SYSTEM_VIEWS, control.view());
        } else if (statement instanceof Statement.SetStopped change && RefreshCommands.namesAllViews(change, context)) {
            require(Privilege.SYSTEM_VIEWS, null);
        } else if (statement instanceof Statement.SetStopped change) {
            require(Privilege.SYSTEM_STREAMING_ENGINES, change.table());
        } else if (statement instanceof Statement.SyncKafka sync) {
            require(Privilege.SYSTEM_STREAMING_ENGINES, sync.table());
        } else if (statement instanceof Statement.SeekKafka seek) {
            require(Privilege.SYSTEM_STREAMING_ENGINES, seek.table());
        } else if (statement instanceof Statement.SkipKafka skip) {
            require(Privilege.SYSTEM_STREAMING_ENGINES, skip.table());
        } else if (statement instanceof Statement.ResolveOutbox) {
            require(Privilege.SYSTEM_STREAMING_ENGINES, null);
        } else if (statement instanceof Statement.ReplayDeadLetters replay) {
            require(Privilege.SYSTEM_STREAMING_ENGINES, replay.table());
            if (replay.where() != null) {
                user.requireEverything();
            }
        } else if (statement instanceof Statement.DiscardDeadLetters discard) {
            AlterRights.require(
                    new Statement.Alter(BuiltInTable.DEAD_LETTERS.tableName(), discard.commands()), context);
        } else if (statement instanceof Statement.SyncReplica sync) {
            require(Privilege.SYSTEM_SYNC_REPLICA, sync.table());
        } else if (statement instanceof Statement.DropReplica drop) {
            require(
                    Privilege.SYSTEM_DROP_REPLICA,
                    drop.database() == null && drop.path() == null ? drop.table() : null);
        } else {
            return false;
        }
        return true;
    }

    /** Without a table, the privilege is needed on the whole server. */
    private void require(Privilege privilege, @Nullable TableName table) {
        if (table == null) {
            user.require(Grant.of(privilege));
        } else {
            user.require(privilege, context.resolve(table));
        }
    }
}

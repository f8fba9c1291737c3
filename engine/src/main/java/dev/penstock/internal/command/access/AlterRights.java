package dev.penstock.internal.command.access;

import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.SqlSecurity;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.storage.ColumnUses;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The privileges that the commands of an ALTER need on one table. A command that computes something from stored rows
 * also needs SELECT, since its result or its error would show them.
 */
record AlterRights(TableName table, Principal user, QueryContext context) {
    /** The commands that need one privilege on the table. */
    private static final Map<Class<? extends Alteration>, Privilege> OF_TABLE = Map.ofEntries(
            Map.entry(Alteration.AddIndex.class, Privilege.ALTER_ADD_INDEX),
            Map.entry(Alteration.DropIndex.class, Privilege.ALTER_DROP_INDEX),
            Map.entry(Alteration.AddProjection.class, Privilege.ALTER_ADD_PROJECTION),
            Map.entry(Alteration.DropProjection.class, Privilege.ALTER_DROP_PROJECTION),
            Map.entry(Alteration.AddConstraint.class, Privilege.ALTER_ADD_CONSTRAINT),
            Map.entry(Alteration.DropConstraint.class, Privilege.ALTER_DROP_CONSTRAINT),
            Map.entry(Alteration.ModifyComment.class, Privilege.ALTER_MODIFY_COMMENT),
            Map.entry(Alteration.ModifySettings.class, Privilege.ALTER_SETTINGS),
            Map.entry(Alteration.ResetSettings.class, Privilege.ALTER_SETTINGS),
            Map.entry(Alteration.ModifyOrder.class, Privilege.ALTER_ORDER_BY),
            Map.entry(Alteration.ModifySampleBy.class, Privilege.ALTER_SAMPLE_BY),
            Map.entry(Alteration.ModifyTtl.class, Privilege.ALTER_TTL),
            Map.entry(Alteration.MaterializeTtl.class, Privilege.ALTER_MATERIALIZE_TTL),
            Map.entry(Alteration.ModifyQuery.class, Privilege.ALTER_VIEW_MODIFY_QUERY),
            Map.entry(Alteration.ModifyRefresh.class, Privilege.ALTER_VIEW_MODIFY_REFRESH),
            Map.entry(Alteration.ModifySecurity.class, Privilege.ALTER_VIEW_MODIFY_SQL_SECURITY),
            Map.entry(Alteration.MoveToDisk.class, Privilege.ALTER_MOVE_PARTITION),
            Map.entry(Alteration.DeleteRows.class, Privilege.ALTER_DELETE));

    /** A materialized view passes the commands for rows on to its target. */
    static void require(Statement.Alter alter, QueryContext context) {
        Principal user = context.access().holder();
        Optional<TableName> target = context.find(alter.table()).flatMap(Table::target);
        for (Alteration command : alter.commands()) {
            new AlterRights(context.resolve(alter.table()), user, context).require(command);
            if (target.isPresent() && !(command instanceof Alteration.DefinitionCommand)) {
                new AlterRights(target.get(), user, context).require(command);
            }
        }
    }

    private void require(Alteration command) {
        requirePrivilege(command);
        user.requireAllRows(table);
        if (Database.SYSTEM.equals(table.database())) {
            user.requireEverything();
        }
        if (command instanceof Alteration.DeleteRows delete) {
            requireColumnsOf(Stream.of(delete.where()));
        } else if (command instanceof Alteration.UpdateRows update) {
            requireColumnsOf(Stream.concat(Stream.of(update.where()), update.values().values().stream()));
        } else if (command instanceof Alteration.ModifySecurity modify) {
            DefinitionRights.requireRunningAs(modify.security(), user);
        } else if (command instanceof Alteration.ModifySettings modify) {
            DefinitionRights.requireSameServers(
                    table, modify.settings().values().keySet(), context);
        } else if (command instanceof Alteration.ResetSettings reset) {
            DefinitionRights.requireSameServers(table, reset.names(), context);
        } else if (command instanceof Alteration.ModifyQuery) {
            DefinitionRights.requireRunningAs(
                    context.table(table).security().orElse(new SqlSecurity(SqlSecurity.Rights.NONE, null)), user);
        } else if (mayRevealColumns(command)) {
            user.require(Privilege.SELECT, table);
        }
    }

    private static boolean mayRevealColumns(Alteration command) {
        return command instanceof Alteration.RenameColumn
                || command instanceof Alteration.ModifyColumn
                || command instanceof Alteration.AddIndex
                || command instanceof Alteration.AddProjection
                || command instanceof Alteration.AddConstraint
                || command instanceof Alteration.ModifyTtl
                || (command instanceof Alteration.AddColumns add
                        && add.columns().stream()
                                .anyMatch(column -> column.computed() != null || column.ttl() != null));
    }

    private void requirePrivilege(Alteration command) {
        if (command instanceof Alteration.AddColumns add) {
            add.columns().forEach(column -> user.require(Privilege.ALTER_ADD_COLUMN, table, column.name()));
        } else if (command instanceof Alteration.DropColumn drop) {
            user.require(Privilege.ALTER_DROP_COLUMN, table, drop.name());
        } else if (command instanceof Alteration.RenameColumn rename) {
            user.require(Privilege.ALTER_RENAME_COLUMN, table, rename.name());
        } else if (command instanceof Alteration.ModifyColumn modify) {
            user.require(Privilege.ALTER_MODIFY_COLUMN, table, modify.column().name());
        } else if (command instanceof Alteration.RemoveProperty remove) {
            user.require(Privilege.ALTER_MODIFY_COLUMN, table, remove.name());
        } else if (command instanceof Alteration.CommentColumn comment) {
            user.require(Privilege.ALTER_COMMENT_COLUMN, table, comment.name());
        } else if (command instanceof Alteration.MaterializeColumn materialize) {
            user.require(Privilege.ALTER_MATERIALIZE_COLUMN, table, materialize.name());
        } else if (command instanceof Alteration.ClearColumn clear) {
            user.require(Privilege.ALTER_CLEAR_COLUMN, table, clear.name());
        } else if (command instanceof Alteration.UpdateRows update) {
            update.values().keySet().forEach(column -> user.require(Privilege.ALTER_UPDATE, table, column));
        } else if (command instanceof Alteration.ChangeIndex change) {
            user.require(change.builds() ? Privilege.ALTER_MATERIALIZE_INDEX : Privilege.ALTER_CLEAR_INDEX, table);
        } else if (command instanceof Alteration.ChangeProjection change) {
            user.require(
                    change.builds() ? Privilege.ALTER_MATERIALIZE_PROJECTION : Privilege.ALTER_CLEAR_PROJECTION, table);
        } else if (command instanceof Alteration.PartitionCommand partition) {
            requirePartition(partition);
        } else {
            user.require(OF_TABLE.getOrDefault(command.getClass(), Privilege.ALL), table);
        }
    }

    private void requirePartition(Alteration.PartitionCommand command) {
        List<Privilege> own = switch (command.action()) {
            case DROP, DROP_DETACHED, DETACH -> List.of(Privilege.ALTER_DELETE);
            case ATTACH, ATTACH_FROM -> List.of(Privilege.INSERT);
            case REPLACE -> List.of(Privilege.ALTER_DELETE, Privilege.INSERT);
            case MOVE -> List.of(Privilege.ALTER_DELETE, Privilege.SELECT);
        };
        own.forEach(privilege -> user.require(privilege, table));
        if (command.other() != null && command.action() == Alteration.PartAction.MOVE) {
            user.require(Privilege.INSERT, context.resolve(command.other()));
        } else if (command.other() != null) {
            user.requireWhole(context.resolve(command.other()));
        }
    }

    private void requireColumnsOf(Stream<Expression> expressions) {
        if (!user.has(Privilege.SELECT, table)) {
            ColumnUses.of(expressions.toList(), context.table(table), context)
                    .forEach(column -> user.require(Privilege.SELECT, table, column));
        }
    }
}

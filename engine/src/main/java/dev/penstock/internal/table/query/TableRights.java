package dev.penstock.internal.table.query;

import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.print.DefinitionPrinter;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.access.SystemTableRule;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The privileges that a statement needs on a table, and on the tables behind a view, a Distributed or a Buffer table. */
public record TableRights(QueryContext context) {
    /**
     * Refuses an INSERT into a table, or into those for which it stands, that the user may not make.
     *
     * @param columns none for all ordinary columns
     */
    public void requireInsert(TableName name, List<String> columns) {
        Principal user = context.access().holder();
        if (user.has(Grant.of(Privilege.INSERT))) {
            return;
        }
        user.requireAny(Privilege.INSERT, name);
        Table named = context.catalog().table(name);
        List<String> written = !columns.isEmpty()
                ? columns
                : named.columns().stream()
                        .filter(ColumnDeclaration::isOrdinary)
                        .map(ColumnDeclaration::name)
                        .toList();
        written.forEach(column -> user.require(Privilege.INSERT, name, column));
        Table first = named.target().flatMap(context.catalog()::find).orElse(named);
        written.forEach(column -> user.require(Privilege.INSERT, first.name(), column));
        requireInsertBehind(first, written);
    }

    /** The same for the tables that get the rows of a Distributed or a Buffer table. */
    public void requireInsertBehind(Table front, List<String> columns) {
        Principal user = context.access().holder();
        if (user.has(Grant.of(Privilege.INSERT))) {
            return;
        }
        requireShownBehind(front, Privilege.INSERT);
        Set<String> written = new LinkedHashSet<>(columns);
        List<Table> chain = context.storages().chain(front, context.snapshot());
        for (int i = 1; i < chain.size(); i++) {
            Table behind = chain.get(i);
            otherDefaults(chain.get(i - 1), behind).forEach(written::add);
            written.forEach(column -> user.require(Privilege.INSERT, behind.name(), column));
        }
        chain.forEach(table -> context.storages().shards(table, context.snapshot()).stream()
                .filter(shard ->
                        !shard.node().hostId().equals(context.snapshot().hostId()))
                .forEach(shard -> requireInsertOn(shard, table, written)));
    }

    /** Another shard's table may have other defaults, or stand for further tables. */
    private void requireInsertOn(ShardTarget shard, Table front, Set<String> columns) {
        Table local = shard.table();
        List<String> written =
                Stream.concat(columns.stream(), otherDefaults(front, local)).toList();
        written.forEach(column -> context.access().holder().require(Privilege.INSERT, local.name(), column));
        new TableRights(context.within(front.name()).asOtherNode(shard.node())).requireInsertBehind(local, written);
    }

    /** Comes before the tables behind a Distributed or a Buffer table are looked up, so that no error tells whether they exist. */
    public void requireShownBehind(Table front, Privilege privilege) {
        Set<TableName> seen = new HashSet<>();
        for (Optional<TableName> next = context.storages().destination(front, context.snapshot());
                next.isPresent() && seen.add(next.get());
                next = next.flatMap(context.catalog()::find)
                        .flatMap(table -> context.storages().destination(table, context.snapshot()))) {
            if (!SystemTableRule.showsTable(context.access().holder(), next.get())) {
                context.access().holder().require(privilege, next.get());
            }
        }
    }

    /** How an error refers to a table that the statement does not name, and that the user may not be allowed to see. */
    public String shownName(Table table) {
        return SystemTableRule.showsTable(context.access().holder(), table.name())
                ? table.name().toString()
                : SecretMasking.HIDDEN;
    }

    /** The columns that a table in front of another fills in its own way, and so writes although no INSERT names them. */
    private static Stream<String> otherDefaults(Table front, Table behind) {
        Map<String, String> defaults = behind.columns().stream()
                .collect(Collectors.toMap(ColumnDeclaration::name, DefinitionPrinter::expression));
        return front.columns().stream()
                .filter(column -> column.isStored()
                        && defaults.containsKey(column.name())
                        && !DefinitionPrinter.expression(column).equals(defaults.get(column.name())))
                .map(ColumnDeclaration::name);
    }
}

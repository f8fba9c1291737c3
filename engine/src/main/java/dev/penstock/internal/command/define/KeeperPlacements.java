package dev.penstock.internal.command.define;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.INCOMPATIBLE_COLUMNS;
import static dev.penstock.spi.ErrorCode.METADATA_MISMATCH;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.spi.ErrorCode.REPLICA_ALREADY_EXISTS;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.LegacyLayouts;
import dev.penstock.internal.meta.catalog.KeeperPlacement;
import dev.penstock.internal.meta.catalog.Macros;
import dev.penstock.internal.meta.catalog.SchemaHistory;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.print.DefinitionPrinter;
import dev.penstock.internal.sql.print.PrintStyle;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.query.Storages;
import dev.penstock.spi.Host;
import dev.penstock.spi.SqlQuoting;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Ties a new table to those on other nodes that have its path. */
public record KeeperPlacements(Snapshot snapshot, Storages storages) {
    private static final List<String> DEFAULT_ARGUMENTS = List.of("/clickhouse/tables/{uuid}/{shard}", "{replica}");

    /** The clause of a replicated table with its path and its replica's name, which no longer follow the table's name. */
    static EngineClause canonical(EngineClause clause, TableName name) {
        List<Expression> given = clause.replicationArguments();
        if (given.size() == 1 || !given.stream().allMatch(argument -> ((Literal) argument).value() instanceof Bytes)) {
            throw new PenstockException(
                    BAD_ARGUMENTS, clause.name() + " takes a path and a replica's name, both as strings, or neither");
        }
        List<Expression> arguments = (given.isEmpty()
                        ? DEFAULT_ARGUMENTS.stream()
                        : given.stream().map(KeeperPlacements::text))
                .map(text -> text.replace("{database}", name.requireDatabase()))
                .map(text -> Table.isInner(name) ? text : text.replace("{table}", name.table()))
                .<Expression>map(Literal::of)
                .toList();
        return clause.replicatedAs(clause.withArguments(arguments));
    }

    /**
     * Places a table that a statement creates. One that joins other replicas takes on their id and their structure.
     *
     * @param statement that of ON CLUSTER, whose id is the same on all nodes
     * @param replaced the table that it takes the place of
     */
    public Table place(Table given, Optional<UUID> statement, Optional<Table> replaced) {
        UUID uuid = statement.or(() -> namesake(given)).orElse(given.id());
        Table table = located(given.withPlacement(KeeperPlacement.of(uuid, statement.isPresent())), snapshot.host());
        Optional<UUID> leaving = replaced.map(Table::id).filter(id -> !snapshot.isShared(id));
        storages.find(table).ifPresent(storage -> storage.checkPlacement(table, snapshot, leaving));
        Optional<Table> joined = Optional.empty();
        for (Host host : table.placement().path().isEmpty() ? List.<Host>of() : snapshot.hosts()) {
            for (Table other : snapshot.tablesOf(host)) {
                if (table.sharesPathWith(other) && !leaving.equals(Optional.of(other.id()))) {
                    requireCompatible(table, other, host);
                    joined = Optional.of(other).filter(Table::isReplicated);
                }
            }
        }
        return joined.map(table::withStructureOf).orElse(table);
    }

    /** The path that an engine's clause gives on this node, for a statement of ON CLUSTER. */
    public Optional<Table> replicaAt(TableName name, EngineClause clause, UUID statement) {
        Table table =
                new Table(statement, name, new TableDefinition(List.of(), canonical(clause, name), ""), Instant.EPOCH);
        return snapshot.tablesEverywhere()
                .filter(located(table, snapshot.host())::sharesPathWith)
                .findFirst();
    }

    /** This node's counterpart of another's table. */
    public Table copy(Table model, Host modelHost, TableName name, Instant now) {
        KeeperPlacement theirs = model.placement();
        Table table = new Table(UUID.randomUUID(), name, model.definition(), now)
                .withSchemas(SchemaHistory.FIRST.withFieldIds(model.schemas().fieldIds()))
                .withPlacement(theirs)
                .withDetached(model.detached())
                .withStopped(model.stopped())
                .withDormant(model.dormant());
        if (theirs.path().isEmpty()) {
            return table;
        }
        KeeperPlacement own = located(table, snapshot.host()).placement();
        // The model may have been renamed since its path was fixed, or have its replica's name written out.
        KeeperPlacement written = located(table, modelHost).placement();
        return joined(table.withPlacement(own.at(
                own.path().equals(written.path()) ? theirs.path() : own.path(),
                own.replica().equals(written.replica())
                        ? snapshot.host().profile().replica()
                        : own.replica())));
    }

    /** As one of the replicas that are on its path, whatever structure those have by now. */
    public Table joined(Table table) {
        return snapshot.tablesEverywhere()
                .filter(table::sharesPathWith)
                .filter(Table::isReplicated)
                .findFirst()
                .map(table::withStructureOf)
                .orElse(table);
    }

    /** Replicas that are created one by one, with {@code {uuid}} in their path, find each other by their name. */
    private Optional<UUID> namesake(Table table) {
        return snapshot.tablesEverywhere()
                .filter(other ->
                        other.name().equals(table.name()) && other.engineName().equals(table.engineName()))
                .filter(other -> !other.placement().path().isEmpty()
                        && snapshot.table(other.id()).isEmpty())
                .map(other -> other.placement().uuid())
                .findFirst();
    }

    /** With the path that its definition gives on a node. */
    public Table located(Table table, Host host) {
        List<String> written = storages.find(table)
                .map(storage -> storage.pathAndReplica(table))
                .orElse(List.of());
        if (written.isEmpty()) {
            return table;
        }
        Macros macros = Macros.of(host.profile(), table);
        String path = macros.expand("The path", written.get(0)).replaceAll("^/*|/+$", "");
        if (path.isEmpty()) {
            throw new PenstockException(BAD_ARGUMENTS, "The path of " + table.name() + " is empty");
        }
        return table.withPlacement(
                table.placement().at("/" + path, macros.expand("The replica's name", written.get(1))));
    }

    private void requireCompatible(Table table, Table other, Host host) {
        String neighbour = "%s on %s has the path %s"
                .formatted(
                        other.name(),
                        host.name(),
                        SqlQuoting.string(table.placement().path()));
        boolean isMap = storages.rowEntries(table).isPresent();
        if (!isMap && table.placement().replica().equals(other.placement().replica())) {
            throw new PenstockException(
                    REPLICA_ALREADY_EXISTS,
                    neighbour + " and the replica's name "
                            + SqlQuoting.string(other.placement().replica())
                            + ". Choose another path or name, or drop that table");
        }
        if (table.isReplicated() && host.id().equals(snapshot.hostId())) {
            throw new PenstockException(
                    NOT_IMPLEMENTED, neighbour + ", and two replicas on one node are not supported");
        }
        storages.of(table.engine()).checkSharing(table, other, snapshot, snapshot.as(host.id()), neighbour);
        if (storages.has(table, Storage.Feature.STREAMING)) {
            return;
        }
        if (!columns(table).equals(columns(other))) {
            throw new PenstockException(
                    isMap ? BAD_ARGUMENTS : INCOMPATIBLE_COLUMNS, neighbour + " and other columns: " + columns(other));
        } else if (!rules(table).equals(rules(other))) {
            throw new PenstockException(
                    isMap ? BAD_ARGUMENTS : METADATA_MISMATCH, neighbour + " and another engine: " + rules(other));
        }
    }

    private static String columns(Table table) {
        return table.columns().stream()
                .map(column -> String.join(
                                " ",
                                SqlQuoting.name(column.name()),
                                LegacyLayouts.shown(column.field().type().toString()),
                                DefinitionPrinter.role(column),
                                DefinitionPrinter.expression(column))
                        .strip())
                .collect(joining(", "));
    }

    private static String rules(Table table) {
        EngineClause clause = table.engine().unreplicated().withSettings(SettingsClause.NONE);
        return DefinitionPrinter.engine(
                table.isReplicated() ? clause : clause.withArguments(List.of()), PrintStyle.ONE_LINE);
    }

    private static String text(Expression literal) {
        return String.valueOf(((Literal) literal).value());
    }
}

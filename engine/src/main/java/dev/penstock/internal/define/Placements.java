package dev.penstock.internal.define;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.internal.error.ErrorCode.INCOMPATIBLE_COLUMNS;
import static dev.penstock.internal.error.ErrorCode.METADATA_MISMATCH;
import static dev.penstock.internal.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.internal.error.ErrorCode.REPLICA_ALREADY_EXISTS;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.catalog.Host;
import dev.penstock.internal.catalog.Macros;
import dev.penstock.internal.catalog.Placement;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.print.DefinitionPrinter;
import dev.penstock.internal.print.Layout;
import dev.penstock.internal.syntax.Definition.TableDefinition;
import dev.penstock.internal.syntax.EngineClause;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Literal;
import dev.penstock.internal.syntax.Place;
import dev.penstock.internal.syntax.SettingsClause;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.table.KafkaConfig;
import dev.penstock.internal.table.KafkaTable;
import dev.penstock.internal.table.TableEngine;
import dev.penstock.internal.type.Quoting;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Ties a new table to those on other nodes that have its path. */
public final class Placements {
    private static final List<String> DEFAULT_ARGUMENTS = List.of("/clickhouse/tables/{uuid}/{shard}", "{replica}");

    private final Snapshot snapshot;

    private final KafkaConfig config;

    public Placements(Snapshot snapshot, KafkaConfig config) {
        this.config = config;
        this.snapshot = snapshot;
    }

    /** The clause of a replicated table with its path and its replica's name, which no longer follow the table's name. */
    static EngineClause canonical(EngineClause clause, TableName name) {
        List<Expression> given = clause.replicationArguments();
        if (given.size() == 1 || !given.stream().allMatch(argument -> ((Literal) argument).value() instanceof Bytes)) {
            throw new PenstockException(
                    BAD_ARGUMENTS, clause.name() + " takes a path and a replica's name, both as strings, or neither");
        }
        List<Expression> arguments = (given.isEmpty()
                        ? DEFAULT_ARGUMENTS.stream()
                        : given.stream().map(Placements::text))
                .map(text -> text.replace("{database}", name.requireDatabase()))
                .map(text -> Table.isInner(name) ? text : text.replace("{table}", name.table()))
                .<Expression>map(text -> new Literal(Bytes.of(text), Place.NOWHERE))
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
        if (TableEngine.KAFKA.isEngineOf(given)) {
            // Its collection may have changed since it was built.
            KafkaTable unused = KafkaTable.of(given, snapshot, config);
        }
        UUID uuid = statement.or(() -> namesake(given)).orElse(given.id());
        Table table = located(given.withPlacement(Placement.of(uuid, statement.isPresent())), snapshot.host());
        Optional<UUID> leaving = replaced.map(Table::id).filter(id -> !snapshot.isShared(id));
        if (TableEngine.KAFKA.isEngineOf(table) && !table.placement().path().isEmpty()) {
            requireOnePathForGroup(table, leaving);
        }
        Optional<Table> joined = Optional.empty();
        for (Host host : table.placement().path().isEmpty() ? List.<Host>of() : snapshot.hosts()) {
            for (Table other : onPath(table, host)) {
                if (!leaving.equals(Optional.of(other.id()))) {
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
        Placement theirs = model.placement();
        Table table = new Table(UUID.randomUUID(), name, model.definition(), now)
                .withPlacement(theirs)
                .withDetached(model.detached())
                .withStopped(model.stopped())
                .withDormant(model.dormant());
        if (theirs.path().isEmpty()) {
            return table;
        }
        Placement own = located(table, snapshot.host()).placement();
        // The model may have been renamed since its path was fixed, or have its replica's name written out.
        Placement written = located(table, modelHost).placement();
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

    /** Kafka hands a partition from one member to the next, and each would go on from a position of its own. */
    void requireOnePathForGroup(Table table, Optional<UUID> leaving) {
        snapshot.hosts().forEach(host -> requireOnePathForGroup(table, host, leaving));
    }

    private void requireOnePathForGroup(Table table, Host host, Optional<UUID> leaving) {
        KafkaTable own = KafkaTable.of(table, snapshot, config);
        for (Table other : snapshot.as(host.id()).catalog().tables()) {
            if (TableEngine.KAFKA.isEngineOf(other)
                    && !other.placement().path().isEmpty()
                    && !table.sharesPathWith(other)
                    && !leaving.equals(Optional.of(other.id()))) {
                KafkaTable theirs = KafkaTable.of(other, snapshot.as(host.id()), config);
                if (theirs.group().equals(own.group())
                        && !Collections.disjoint(theirs.brokers(), own.brokers())
                        && !Collections.disjoint(theirs.topics(), own.topics())) {
                    throw new PenstockException(
                            BAD_ARGUMENTS,
                            ("%s on %s reads the same topic in the same group under the path %s, so messages would land twice."
                                            + " Give both one kafka_keeper_path, or each its own group")
                                    .formatted(
                                            other.name(),
                                            host.name(),
                                            Quoting.string(other.placement().path())));
                }
            }
        }
    }

    private List<Table> onPath(Table table, Host host) {
        return snapshot.as(host.id()).catalog().tablesEvenIfDetached().stream()
                .filter(table::sharesPathWith)
                .toList();
    }

    /** With the path that its definition gives on a node. */
    public static Table located(Table table, Host host) {
        List<String> written = pathAndReplica(table);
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

    private static List<String> pathAndReplica(Table table) {
        if (TableEngine.KAFKA.isEngineOf(table)) {
            return KafkaTable.pathAndReplica(table);
        }
        if (TableEngine.KEEPER_MAP.isEngineOf(table)) {
            return List.of(text(engine(table).arguments().get(0)), "");
        }
        return table.isReplicated()
                ? engine(table).replicationArguments().stream()
                        .map(Placements::text)
                        .toList()
                : List.of();
    }

    private void requireCompatible(Table table, Table other, Host host) {
        String neighbour = "%s on %s has the path %s"
                .formatted(
                        other.name(),
                        host.name(),
                        Quoting.string(table.placement().path()));
        boolean isMap = TableEngine.KEEPER_MAP.isEngineOf(table);
        if (!isMap && table.placement().replica().equals(other.placement().replica())) {
            throw new PenstockException(
                    REPLICA_ALREADY_EXISTS,
                    neighbour + " and the replica's name "
                            + Quoting.string(other.placement().replica())
                            + ". Choose another path or name, or drop that table");
        }
        if (table.isReplicated() && host.id().equals(snapshot.hostId())) {
            throw new PenstockException(
                    NOT_IMPLEMENTED, neighbour + ", and two replicas on one node are not supported");
        }
        if (TableEngine.KAFKA.isEngineOf(table)) {
            if (!KafkaTable.of(table, snapshot, config)
                    .group()
                    .equals(KafkaTable.of(other, snapshot.as(host.id()), config).group())) {
                throw new PenstockException(
                        BAD_ARGUMENTS,
                        neighbour + " and another kafka_group_name. Tables that share positions need one group");
            }
        } else if (!columns(table).equals(columns(other))) {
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
                                Quoting.name(column.name()),
                                column.field().type().toString(),
                                DefinitionPrinter.role(column),
                                DefinitionPrinter.expression(column))
                        .strip())
                .collect(joining(", "));
    }

    private static String rules(Table table) {
        EngineClause clause = engine(table).unreplicated().withSettings(SettingsClause.NONE);
        return DefinitionPrinter.engine(
                table.isReplicated() ? clause : clause.withArguments(List.of()), Layout.ONE_LINE);
    }

    private static EngineClause engine(Table table) {
        return ((TableDefinition) table.definition()).engine();
    }

    private static String text(Expression literal) {
        return String.valueOf(((Literal) literal).value());
    }
}

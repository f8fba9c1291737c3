package dev.penstock.internal.command.backup;

import static dev.penstock.spi.ErrorCode.CANNOT_RESTORE_TABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.define.KeeperPlacements;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.KeeperPlacement;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.spi.Host;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The definitions that a RESTORE adds to one node, under new ids. */
final class RestoredNode {
    private final Statement.Restore statement;
    private final Host host;
    private final List<Table> originals;
    private final Map<UUID, BackedUpTable> contents;
    private final QueryContext context;
    private final boolean isRenamed;

    /** By the ids that they had. */
    private final Map<UUID, Table> tables = new HashMap<>();

    /** The context shows the node's catalog. */
    RestoredNode(
            Statement.Restore statement,
            List<Table> originals,
            Map<UUID, BackedUpTable> contents,
            DatabaseRename renaming,
            QueryContext context) {
        this.statement = statement;
        this.host = context.snapshot().host();
        this.originals = originals;
        this.contents = contents;
        this.context = context;
        this.isRenamed = !statement.target().equals(statement.database());
        originals.forEach(saved -> tables.put(saved.id(), renewed(saved, renaming.of(saved))));
        originals.forEach(this::nameInnerTable);
    }

    Host host() {
        return host;
    }

    /** The value of {@code {uuid}} is the same on every replica that restores the backup under one name. */
    private Table renewed(Table saved, Definition definition) {
        UUID uuid = saved.placement().uuid();
        return new Table(
                        UUID.randomUUID(),
                        new TableName(statement.target(), saved.name().table()),
                        // Backups of the first release hold secrets.
                        host.profile().protectsSecrets() ? definition : SecretMasking.removeFrom(definition),
                        saved.modified())
                .withSchemas(saved.schemas())
                .withDetached(
                        saved.detached() || saved.isPopulating() || readsElsewhere(saved) || wouldWriteTwice(saved))
                .withDormant(isStreaming(saved))
                .withPlacement(KeeperPlacement.of(
                        isRenamed ? UUID.nameUUIDFromBytes((uuid + statement.target()).getBytes(UTF_8)) : uuid,
                        saved.placement().onCluster()));
    }

    /** Such a view has missed what its source took since the backup, and no position can bring that back. */
    private boolean readsElsewhere(Table saved) {
        return saved.source().filter(this::isElsewhere).isPresent();
    }

    /** Whether it is a view into another database or into a topic, where its original still writes. */
    private boolean wouldWriteTwice(Table saved) {
        Predicate<TableName> isTopic = target ->
                context.catalog().find(target).filter(this::isStreaming).isPresent();
        return isRenamed
                && saved.target().stream().flatMap(this::withDestinations).anyMatch(isTopic.or(this::isElsewhere))
                && context.catalog().find(saved.name()).flatMap(Table::target).equals(saved.target());
    }

    /** A table, and those to which it passes its rows as a Buffer or a Distributed table. */
    private Stream<TableName> withDestinations(TableName table) {
        Set<TableName> reached = new HashSet<>();
        Optional<TableName> next = Optional.of(table);
        while (next.isPresent() && reached.add(next.get())) {
            next = context.catalog()
                    .find(next.get())
                    .flatMap(proxy -> context.storages().destination(proxy, context.snapshot()));
        }
        return reached.stream().filter(name -> context.catalog().find(name).isPresent() || name.equals(table));
    }

    private boolean isElsewhere(TableName table) {
        return !statement.database().equals(table.database());
    }

    private void nameInnerTable(Table view) {
        originals.stream()
                .filter(table -> view.inner().equals(Optional.of(table.name())))
                .forEach(inner -> tables.put(
                        inner.id(),
                        restored(inner).withName(restored(view).inner().orElseThrow())));
    }

    private Table restored(Table saved) {
        return requireNonNull(tables.get(saved.id()));
    }

    private BackedUpTable contents(Table saved) {
        return requireNonNull(contents.get(saved.id()));
    }

    private boolean isStreaming(Table table) {
        return context.storages().has(table, Storage.Feature.STREAMING);
    }

    /**
     * Refuses a Kafka table whose group has rows that are not restored.
     *
     * @param hosts the ids of all nodes here that get tables
     * @param covered the names of the backup's nodes whose rows are restored
     */
    void requireWholeGroups(Snapshot before, Set<UUID> hosts, Set<String> covered) {
        RestoreConflicts neighbours = neighbours(before);
        ConsumerGroupOverlap readers =
                new ConsumerGroupOverlap(neighbours.snapshot(), neighbours.config(), context.storages(), hosts);
        for (Table saved : KafkaStorage.among(originals.stream()).toList()) {
            readers.requireNone(
                    neighbours.located(apart(saved, neighbours)),
                    contents(saved),
                    List.copyOf(tables.values()),
                    covered);
        }
    }

    /**
     * The tables with their paths, each joined to its replicas.
     *
     * @param before the state without any table of this RESTORE
     * @param assumed the same, with the tables of the nodes that come before this one
     */
    List<RestoredTable> place(Snapshot before, Snapshot assumed) {
        RestoreConflicts neighbours = neighbours(before);
        KeeperPlacements placements = new KeeperPlacements(assumed.as(host.id()), context.storages());
        List<RestoredTable> placed = new ArrayList<>();
        for (Table saved : originals) {
            if (!isRestoredAlready(restored(saved), neighbours.snapshot())) {
                placed.add(new RestoredTable(host, saved, contents(saved), placed(saved, neighbours, placements)));
            }
        }
        return placed;
    }

    /** Asking for the structure that an earlier RESTORE has brought to all nodes changes nothing. */
    private boolean isRestoredAlready(Table table, Snapshot snapshot) {
        return statement.scope().structureOnly()
                && snapshot.catalog().tablesEvenIfDetached(statement.target()).stream()
                        .anyMatch(other -> RestoreLayout.areNamesakes(table, other)
                                && other.placement()
                                        .uuid()
                                        .equals(table.placement().uuid()));
    }

    private Table placed(Table saved, RestoreConflicts neighbours, KeeperPlacements placements) {
        TableName name = restored(saved).name();
        if (neighbours.snapshot().catalog().tableEvenIfDetached(name).isPresent()) {
            throw new PenstockException(
                    CANNOT_RESTORE_TABLE,
                    "Table %s already exists%s. Drop it, or restore AS another database"
                            .formatted(name, host.profile().isLone() ? "" : " on " + host.name()));
        }
        Table table = apart(saved, neighbours);
        if (!statement.scope().structureOnly()) {
            neighbours.requireAlone(neighbours.located(table), contents(saved).positions());
        }
        KeeperPlacement given = table.placement();
        table = placements.place(table, Optional.of(given.uuid()), Optional.empty());
        return table.withPlacement(
                given.at(table.placement().path(), table.placement().replica()));
    }

    private Table apart(Table saved, RestoreConflicts neighbours) {
        return isRenamed ? neighbours.apart(restored(saved), contents(saved).positions()) : restored(saved);
    }

    private RestoreConflicts neighbours(Snapshot before) {
        return new RestoreConflicts(before.as(host.id()), KafkaStorage.config(context), context.storages());
    }
}

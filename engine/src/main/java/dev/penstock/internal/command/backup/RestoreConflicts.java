package dev.penstock.internal.command.backup;

import static dev.penstock.spi.ErrorCode.CANNOT_RESTORE_TABLE;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.define.BackedUpPosition;
import dev.penstock.internal.command.define.KeeperPlacements;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.table.query.Storages;
import dev.penstock.spi.Host;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Keeps restored tables from taking over what living ones use: the rows under a path, and a group's positions. A copy
 * beside its original gets a path and a group of its own.
 */
record RestoreConflicts(Snapshot snapshot, KafkaConfig config, Storages storages) {
    Table located(Table table) {
        return new KeeperPlacements(snapshot, storages).located(table, snapshot.host());
    }

    /** With its database's name after the path and the group, if a table of another database has either. */
    Table apart(Table given, List<BackedUpPosition> positions) {
        Table table = located(given);
        String database = table.name().requireDatabase();
        if (sharing(table, positions)
                .allMatch(other -> database.equals(other.name().database()))) {
            return given;
        }
        String suffix = "_" + database.replaceAll("\\W", "_");
        Definition.TableDefinition definition = (Definition.TableDefinition) table.definition();
        return given.withDefinition(
                definition.withEngine(storages.of(table.engine()).separated(table, suffix, snapshot)));
    }

    void requireAlone(Table table, List<BackedUpPosition> positions) {
        sharing(table, positions).findFirst().ifPresent(other -> {
            throw new PenstockException(
                    CANNOT_RESTORE_TABLE,
                    "%s cannot be restored, since %s on %s has the same %s. Drop that table, restore AS another database, or join it with SETTINGS structure_only = 1"
                            .formatted(
                                    table.name(),
                                    other.name(),
                                    snapshot.hosts(other.id()).get(0).name(),
                                    table.sharesPathWith(other) ? "path" : "consumer group and topic"));
        });
    }

    private Stream<Table> sharing(Table table, List<BackedUpPosition> positions) {
        return snapshot.hosts().stream().flatMap(host -> sharingOn(host, table, positions));
    }

    /** The tables of one node that have the table's path, or its group and one of its topics. */
    Stream<Table> sharingOn(Host host, Table table, List<BackedUpPosition> positions) {
        Optional<KafkaTable> kafka =
                KafkaStorage.among(Stream.of(table)).findAny().map(own -> KafkaTable.of(own, snapshot, config));
        Snapshot theirs = snapshot.as(host.id());
        List<Table> others = snapshot.tablesOf(host);
        return Stream.concat(
                others.stream().filter(table::sharesPathWith),
                kafka.stream()
                        .flatMap(own -> KafkaStorage.among(others.stream())
                                .filter(other -> competes(own, positions, other, theirs))));
    }

    /** A table may rest on a collection that only its own node's config has. Then its name is all there is to go by. */
    private boolean competes(KafkaTable own, List<BackedUpPosition> positions, Table other, Snapshot theirs) {
        return KafkaTable.find(other, theirs, config)
                .map(kafka -> competes(own, positions, kafka))
                .orElse(other.name().equals(own.table().name()));
    }

    /** A pattern may have matched other topics than it would now, which the positions tell. */
    static boolean competes(KafkaTable own, List<BackedUpPosition> positions, KafkaTable other) {
        return own.competesWith(other)
                || (own.group().equals(other.group())
                        && positions.stream().map(BackedUpPosition::topic).anyMatch(other::reads));
    }
}

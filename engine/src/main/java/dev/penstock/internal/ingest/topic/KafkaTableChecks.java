package dev.penstock.internal.ingest.topic;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.SUPPORT_IS_DISABLED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.DefaultKind;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.spi.Host;
import dev.penstock.spi.SqlQuoting;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Refuses the definition of a Kafka table that could not run, or that would make messages land twice. */
public record KafkaTableChecks(Snapshot snapshot, KafkaConfig config) {
    private static final int MAXIMUM_CONSUMERS =
            Math.max(16, Runtime.getRuntime().availableProcessors());

    void checkChange(Table before, Table table, Settings settings) {
        KafkaTable kafka = KafkaTable.of(table, snapshot, config);
        KafkaTable earlier = KafkaTable.of(before, snapshot, config);
        boolean changesGroup = !kafka.isClassic() && !kafka.group().equals(earlier.group());
        // Restored tables have not joined their group until one of them is started.
        boolean hasJoined =
                snapshot.tablesEverywhere().filter(before::sharesPathWith).anyMatch(other -> !other.dormant());
        if (!KafkaTable.pathAndReplica(table).equals(KafkaTable.pathAndReplica(before))
                || (changesGroup && hasJoined)) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "kafka_keeper_path, kafka_replica_name and, with those, kafka_group_name cannot be altered. Use CREATE OR REPLACE");
        }
        if (changesGroup) {
            requireOnePathForGroup(table, Optional.empty());
        }
        if (kafka.consumerCount() > earlier.consumerCount()) {
            checkConsumerCount(kafka, settings);
        }
        if (table.columns().stream().anyMatch(column -> column.computed() != null && !column.has(DefaultKind.ALIAS))) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "A Kafka table cannot have DEFAULT, MATERIALIZED or EPHEMERAL columns. Put those in the view or in its target");
        }
        if (!((TableDefinition) table.definition()).constraints().isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "A Kafka table cannot have constraints. Put them in the view's target");
        }
        Formats.input(kafka.format());
    }

    /** What a change of the table's named collection can break. */
    public static void checkReading(KafkaTable kafka, Settings settings) {
        checkConsumerCount(kafka, settings);
        Formats.input(kafka.format());
    }

    static void checkPermissions(KafkaTable kafka, Settings settings) {
        checkConsumerCount(kafka, settings);
        if (!kafka.isClassic() && !settings.get(QuerySettings.KEEPER_OFFSETS)) {
            throw new PenstockException(
                    SUPPORT_IS_DISABLED,
                    "kafka_keeper_path needs SET " + QuerySettings.KEEPER_OFFSETS.name() + " = 1 first");
        }
    }

    private static void checkConsumerCount(KafkaTable kafka, Settings settings) {
        if (kafka.consumerCount() > MAXIMUM_CONSUMERS && !settings.get(QuerySettings.UNLIMITED_CONSUMERS)) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "kafka_num_consumers is at most " + MAXIMUM_CONSUMERS
                            + ", unless kafka_disable_num_consumers_limit = 1");
        }
    }

    /** Kafka hands a partition from one member to the next, and each would go on from a position of its own. */
    void requireOnePathForGroup(Table table, Optional<UUID> replaced) {
        // This also fails if the table's named collection has changed since the table was built.
        KafkaTable own = KafkaTable.of(table, snapshot, config);
        for (Host host : table.placement().path().isEmpty() ? List.<Host>of() : snapshot.hosts()) {
            for (Table other :
                    KafkaStorage.allIn(snapshot.as(host.id()).catalog()).toList()) {
                if (!other.placement().path().isEmpty()
                        && !table.sharesPathWith(other)
                        && !replaced.equals(Optional.of(other.id()))) {
                    requireOtherMessages(own, KafkaTable.of(other, snapshot.as(host.id()), config), host);
                }
            }
        }
    }

    private static void requireOtherMessages(KafkaTable own, KafkaTable theirs, Host host) {
        if (theirs.group().equals(own.group())
                && !Collections.disjoint(theirs.brokers(), own.brokers())
                && !Collections.disjoint(theirs.topics(), own.topics())) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    ("%s on %s reads the same topic in the same group under the path %s, so messages would land twice."
                                    + " Give both one kafka_keeper_path, or each its own group")
                            .formatted(
                                    theirs.table().name(),
                                    host.name(),
                                    SqlQuoting.string(theirs.table().placement().path())));
        }
    }
}

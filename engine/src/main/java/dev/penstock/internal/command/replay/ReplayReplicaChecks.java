package dev.penstock.internal.command.replay;

import static dev.penstock.spi.ErrorCode.QUERY_NOT_ALLOWED;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.spi.Host;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A replay reads all partitions of a topic, and replaces all rows of a table. That is only right if every node that shares
 * the topic's group writes to the same tables, and if no node feeds those tables from elsewhere.
 */
record ReplayReplicaChecks(Replay replay, ReplayPlan plan, Snapshot latest) {
    void requireSameTables() {
        for (Host host : latest.hosts()) {
            if (!awaitsView(host)) {
                QueryContext theirs = plan.context().asOtherNode(latest.as(host.id()));
                requireSameTables(host, theirs, planOf(theirs));
            }
        }
    }

    /** Whether a node has yet to run the statement that was given ON CLUSTER. */
    boolean awaitsView(Host host) {
        return Optional.ofNullable(replay.task())
                .flatMap(task -> latest.get(StoreKey.TASKS.child(task)))
                .filter(task -> task.awaits(host.id()))
                .isPresent();
    }

    private void requireSameTables(Host host, QueryContext theirs, Optional<ReplayPlan> theirPlan) {
        Set<Table> sharing = theirPlan.filter(other -> other.targetIds().equals(plan.targetIds())).stream()
                .flatMap(other -> other.inputs().stream())
                .map(ViewPipeline::table)
                .collect(Collectors.toSet());
        KafkaStorage.allIn(theirs.catalog())
                .filter(table -> !sharing.contains(table) && isRead(table, theirs.catalog()) && competes(table, theirs))
                .findFirst()
                .ifPresent(table -> {
                    throw new PenstockException(
                            QUERY_NOT_ALLOWED,
                            ("%s on %s is in the same consumer group, and does not feed the same tables, so %s holds only a share of the messages."
                                            + " Use replicated tables of one shard, and create their views ON CLUSTER")
                                    .formatted(table.name(), host.name(), replay.table()));
                });
        boolean feedsFromElsewhere = theirPlan
                .filter(other -> !Collections.disjoint(other.targetIds(), plan.targetIds())
                        && !plan.inputIds().containsAll(other.inputIds()))
                .isPresent();
        if (feedsFromElsewhere && replay.kind() == Replay.Kind.REBUILD && !replay.forced()) {
            throw RebuildChecks.refusal(
                    replay, host.name() + " feeds it from tables or groups that this node does not share");
        }
    }

    private static boolean isRead(Table table, Catalog catalog) {
        return !table.dormant()
                && catalog.tables().stream().anyMatch(view -> view.source().equals(Optional.of(table.name())));
    }

    private boolean competes(Table table, QueryContext theirs) {
        return KafkaTable.find(table, theirs.snapshot(), KafkaStorage.config(theirs)).stream()
                .anyMatch(other -> plan.inputs().stream()
                        .flatMap(input -> plan.kafka(input).stream())
                        .anyMatch(other::competesWith));
    }

    private Optional<ReplayPlan> planOf(QueryContext theirs) {
        try {
            return Optional.of(ReplayPlan.of(replay, theirs));
        } catch (PenstockException e) {
            return Optional.empty();
        }
    }
}

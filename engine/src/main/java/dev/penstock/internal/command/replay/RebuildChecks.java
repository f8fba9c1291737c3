package dev.penstock.internal.command.replay;

import static dev.penstock.spi.ErrorCode.QUERY_NOT_ALLOWED;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.PartitionLineage;
import dev.penstock.internal.meta.catalog.PartitionLineage.Origin;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.TableLineage;
import dev.penstock.internal.meta.catalog.position.OffsetRange;
import dev.penstock.internal.meta.catalog.position.TopicOffset;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.write.ViewPipeline;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds, from their lineage, the rows that a rebuild would remove and could not make again.
 *
 * @param topicIds of the partitions that it reads, by {@link TopicOffset#key}
 */
record RebuildChecks(
        Replay replay, ReplayPlan plan, Snapshot latest, Map<String, String> topicIds, List<OffsetRange> gaps) {
    static PenstockException refusal(Replay replay, String cause) {
        return new PenstockException(
                QUERY_NOT_ALLOWED,
                "Rebuilding %s could lose rows, since %s. Nothing was changed. Add FORCE to keep only what can be computed again"
                        .formatted(replay.table(), cause));
    }

    void requireNoLoss() {
        for (Table table : plan.targets()) {
            for (List<Part> parts : latest.partitions(table)) {
                String partition = parts.get(0).partition().id();
                if (replay.partition() == null || !table.equals(plan.table()) || partition.equals(replay.partition())) {
                    loss(table, partition).ifPresent(cause -> {
                        throw refusal(
                                replay,
                                "partition %s of %s %s"
                                        .formatted(parts.get(0).partition().text(), table.name(), cause));
                    });
                }
            }
        }
    }

    private Optional<String> loss(Table table, String partition) {
        PartitionLineage lineage =
                latest.get(StoreKey.lineage(table.id()).child(partition)).orElse(PartitionLineage.UNKNOWN);
        if (lineage.unknown()) {
            return Optional.of("has rows of unknown origin, from a backup or from before this release");
        }
        if (lineage.changed()) {
            return Optional.of("has been changed by a mutation or by a command for partitions");
        }
        return lineage.origins().stream()
                .flatMap(origin -> loss(origin).stream())
                .findFirst();
    }

    private Optional<String> loss(Origin origin) {
        List<Table> sources = plan.inputs().stream()
                .map(ViewPipeline::table)
                .filter(table -> origin.through().contains(table.id()))
                .toList();
        if (!sources.isEmpty()) {
            return sources.stream()
                    .filter(source -> hasLostRows(source) || changesRows(source))
                    .findFirst()
                    .map(source -> "was computed from %s, which has deleted, expired or collapsed rows since"
                            .formatted(source.name()));
        }
        // A table above it that is rebuilt too, and still has every row, answers for these rows with its own lineage.
        if (plan.targets().stream().anyMatch(above -> origin.through().contains(above.id()) && !hasLostRows(above))) {
            return Optional.empty();
        }
        if (origin.starts().isEmpty()) {
            return Optional.of("has rows from an INSERT, or from a table that no longer feeds it");
        }
        return origin.starts().entrySet().stream()
                .flatMap(start -> loss(start.getKey(), start.getValue()).stream())
                .findFirst();
    }

    private Optional<String> loss(String partition, TopicOffset start) {
        String topicId = topicIds.get(partition);
        if (topicId == null || !start.isInTopic(topicId)) {
            return Optional.of("has rows from " + partition + ", which no longer feeds it, or whose topic was deleted");
        }
        return gaps.stream()
                .filter(gap ->
                        TopicOffset.key(gap.source().topic(), gap.source().partition())
                                        .equals(partition)
                                && gap.last() >= start.offset())
                .findFirst()
                .map(gap -> "has rows from offset %d of %s on, and retention has taken the messages up to %d"
                        .formatted(start.offset(), partition, gap.last()));
    }

    private boolean hasLostRows(Table table) {
        return TableLineage.of(table.id(), latest).lostRows();
    }

    /** Neither leaves a trace in the lineage: an INSERT collapses its own rows, and a column's TTL keeps their number. */
    private boolean changesRows(Table table) {
        return plan.context()
                        .storages()
                        .mergeTree(table)
                        .flatMap(MergeTree::collapseRule)
                        .isPresent()
                || table.columns().stream().anyMatch(column -> column.ttl() != null);
    }
}

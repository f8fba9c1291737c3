package dev.penstock.internal.command.replay;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.PartSourceOffsets;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.position.OffsetRange;
import dev.penstock.internal.meta.catalog.position.TopicOffset;
import dev.penstock.internal.meta.commit.LineageRecorder;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.merge.MergeOptions;
import dev.penstock.internal.table.merge.MergeWriter;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PartId;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Neighbouring lost parts of one partition, and the messages that they came from. The replay's parts are merged into one,
 * which takes the lost parts' block numbers, so that its rows are older than those of the parts after it.
 */
record LostPartRepair(Table table, List<Part> lost, PartSourceOffsets streamed) {
    static LostPartRepair of(Replay replay, Snapshot snapshot) {
        List<Part> lost = replay.lostParts().stream()
                .flatMap(file -> snapshot.get(StoreKey.parts(file.table()).child(file.part())).stream())
                .toList();
        return PartSourceOffsets.of(lost, snapshot)
                .filter(unused -> lost.size() == replay.lostParts().size() && areNeighbours(lost, snapshot))
                .flatMap(streamed ->
                        snapshot.table(lost.get(0).table()).map(table -> new LostPartRepair(table, lost, streamed)))
                .orElseThrow(() -> refusal("they have been dropped, replaced or found again"));
    }

    private static boolean areNeighbours(List<Part> lost, Snapshot snapshot) {
        return Collections.indexOfSubList(
                        snapshot.partition(
                                lost.get(0).table(), lost.get(0).partition().id()),
                        lost)
                >= 0;
    }

    static PenstockException refusal(String cause) {
        return new PenstockException(ErrorCode.QUERY_NOT_ALLOWED, "The lost parts cannot be repaired, since " + cause);
    }

    /** From each Kafka table, by the same views that the rows first took. Other views might give other rows. */
    List<ViewPipeline> inputs(QueryContext context) {
        Map<TableName, Set<String>> routes = streamed.messages().stream()
                .collect(Collectors.groupingBy(
                        messages -> messages.offsets().source().reader(),
                        LinkedHashMap::new,
                        Collectors.mapping(PartSourceOffsets.Messages::route, Collectors.toSet())));
        return routes.entrySet().stream()
                .map(each -> KafkaStorage.among(context.catalog().find(each.getKey()).stream())
                        .findAny()
                        .flatMap(source -> ViewPipeline.of(source, context).leadingTo(table.id()))
                        .filter(pipeline -> each.getValue().equals(Set.of(pipeline.route())))
                        .orElseThrow(() ->
                                refusal(each.getKey() + " or its views have changed since the rows were written")))
                .toList();
    }

    void requireNoGap(List<OffsetRange> gaps) {
        gaps.stream().filter(streamed::overlaps).findFirst().ifPresent(gap -> {
            throw refusal("retention has taken the messages of %s up to %d"
                    .formatted(
                            TopicOffset.key(gap.source().topic(), gap.source().partition()), gap.last()));
        });
    }

    /** Writes the part that replaces the lost ones. The context's snapshot must be pinned. */
    NewPart mergeReplayed(QueryContext context) {
        MergeTree tree = context.storages().mergeTree(table).orElseThrow();
        List<Part> replayed = context.snapshot().replayedParts(table.id());
        long rowCount = replayed.stream().mapToLong(Part::rowCount).sum();
        // A view that uses now() or joins a table may give other rows today. Rows that collapse cannot be compared by
        // number.
        if (rowCount == 0 || (tree.collapseRule().isEmpty() && rowCount != streamed.rowCount())) {
            throw refusal(
                    "their messages now give %d rows, and first gave %d".formatted(rowCount, streamed.rowCount()));
        }
        return new MergeWriter(tree, false, context).write(replayed, MergeOptions.NONE);
    }

    void replaceLost(NewPart merged, Transaction transaction, Instant now) {
        int level = lost.stream().mapToInt(Part::level).max().orElseThrow() + 1;
        Part result = merged.asPart(
                lost.get(0).firstBlock(), lost.get(lost.size() - 1).lastBlock(), level, now);
        LineageRecorder lineage = new LineageRecorder(transaction);
        lineage.discardReplayed(table.id());
        lineage.merge(lost, Optional.of(result).filter(part -> part.rowCount() > 0));
        lost.forEach(part -> transaction.remove(StoreKey.underReplicated(part.file())));
    }

    /** {@link LostPartReporter} then reports their offsets. */
    static void giveUp(Collection<PartId> files, Transaction transaction) {
        files.stream()
                .map(StoreKey::underReplicated)
                .forEach(key ->
                        transaction.snapshot().get(key).ifPresent(entry -> transaction.put(key, entry.beyondRepair())));
    }
}

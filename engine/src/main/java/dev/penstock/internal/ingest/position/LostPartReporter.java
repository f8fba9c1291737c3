package dev.penstock.internal.ingest.position;

import com.google.common.collect.DiscreteDomain;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.UnderReplicatedPart;
import dev.penstock.internal.meta.catalog.position.OffsetRange;
import dev.penstock.internal.table.definition.BuiltInTable;
import dev.penstock.internal.table.query.QueryEnvironment;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reports in {@code system.kafka_gaps} the messages whose rows were in a part that had too few copies, is now lost, and cannot be repaired. */
public final class LostPartReporter {
    private LostPartReporter() {}

    /** The commit takes the offsets out of the parts' entries, so that each loss is reported once by all nodes together. */
    public static void report(QueryEnvironment environment) {
        Snapshot snapshot = environment.transactions().latest();
        List<UnderReplicatedPart> lost = snapshot.below(StoreKey.UNDER_REPLICATED).values().stream()
                .filter(entry -> snapshot.table(entry.file().table()).isPresent())
                .filter(entry -> !snapshot.keeps(entry.file())
                        || (environment.parts().isLost(entry.file())
                                && entry.streamed() == null
                                && !entry.offsets().isEmpty()))
                .toList();
        if (lost.isEmpty()) {
            return;
        }
        PositionCommit.commitGaps(
                rows(lost, environment.clock().instant()),
                environment.context(snapshot),
                lost.stream().map(entry -> StoreKey.underReplicated(entry.file())),
                transaction -> lost.forEach(entry -> {
                    if (snapshot.keeps(entry.file())) {
                        transaction.put(StoreKey.underReplicated(entry.file()), entry.withoutOffsets());
                    } else {
                        transaction.remove(StoreKey.underReplicated(entry.file()));
                    }
                }));
    }

    /** One message can have rows in several parts and tables, so ranges that overlap or touch become one row. */
    private static List<List<Object>> rows(List<UnderReplicatedPart> lost, Instant now) {
        Map<OffsetRange.Source, RangeSet<Long>> offsets = new LinkedHashMap<>();
        lost.stream()
                .flatMap(entry -> entry.offsets().stream())
                .forEach(range -> offsets.computeIfAbsent(range.source(), unused -> TreeRangeSet.create())
                        .add(Range.closed(range.first(), range.last()).canonical(DiscreteDomain.longs())));
        List<List<Object>> rows = new ArrayList<>();
        offsets.forEach((source, ranges) -> ranges.asRanges()
                .forEach(range -> rows.add(BuiltInTable.gapRow(
                        new OffsetRange(source, range.lowerEndpoint(), range.upperEndpoint() - 1), "lost_part", now))));
        return rows;
    }
}

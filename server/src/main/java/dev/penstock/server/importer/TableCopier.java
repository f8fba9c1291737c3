package dev.penstock.server.importer;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.penstock.PenstockException;
import dev.penstock.server.importer.ImportJournal.Copy;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Brings one table's rows up to date. Each partition goes through the {@link StagingTable}, is compared there, and then
 * takes the place of its earlier copy in one commit, which no view sees.
 */
final class TableCopier {
    /** What became of a partition. */
    enum Outcome {
        COPIED,
        UNCHANGED,
        DROPPED,
        /** It was copied while ClickHouse changed it, so the copy could not be compared. */
        UNVERIFIED
    }

    private final ClickHouseSource source;
    private final PenstockTarget target;
    private final ImportJournal journal;
    private final SourceTable table;
    private final PenstockTarget.TargetTable destination;
    private final RowChecksum checksum;
    private final StagingTable staging;
    private final Map<String, Copy> copies;
    private Map<String, Long> lastBlocks;

    TableCopier(
            ClickHouseSource source, ImportJournal journal, SourceTable table, PenstockTarget.TargetTable destination)
            throws IOException {
        this.source = source;
        this.target = journal.target();
        this.journal = journal;
        this.table = table;
        this.destination = destination;
        checksum = new RowChecksum(source.storedColumns(table.storage()));
        staging = StagingTable.create(target, destination);
        copies = journal.copies(destination.id());
        lastBlocks = target.lastBlocks(destination.name());
    }

    /** Returns how many partitions had each outcome. */
    Multiset<Outcome> copy(List<SourcePartition> partitions, ImportProgress progress) throws IOException {
        requireSameColumns();
        requireOnlyCopies();
        Multiset<Outcome> outcomes = EnumMultiset.create(Outcome.class);
        Set<String> gone = new HashSet<>(
                Maps.filterValues(copies, copy -> !copy.equals(Copy.NONE)).keySet());
        partitions.forEach(partition -> gone.remove(partition.id()));
        for (String id : gone) {
            drop(id);
            outcomes.add(Outcome.DROPPED);
        }
        for (SourcePartition partition : partitions) {
            outcomes.add(isUnchanged(partition) ? Outcome.UNCHANGED : copy(partition, progress));
            progress.finish(table.name(), partition);
        }
        return outcomes;
    }

    private void requireSameColumns() {
        Set<String> odd = Sets.symmetricDifference(names(checksum.columns()), names(staging.columns()));
        if (!odd.isEmpty()) {
            throw new PenstockException(
                    ErrorCode.INCOMPATIBLE_COLUMNS,
                    "Only one of the two servers stores the columns " + new TreeSet<>(odd)
                            + ". Drop the table in Penstock, and run again");
        }
    }

    private static Set<String> names(List<ImportSqlEndpoint.StoredColumn> columns) {
        return columns.stream().map(ImportSqlEndpoint.StoredColumn::name).collect(Collectors.toSet());
    }

    private void requireOnlyCopies() {
        Map<String, Long> copied = new HashMap<>();
        copies.values().forEach(copy -> copied.put(copy.targetId(), copy.lastBlock()));
        lastBlocks.forEach((id, block) -> {
            if (block > copied.getOrDefault(id, -1L)) {
                throw new PenstockException(
                        ErrorCode.ABORTED,
                        "Its partition %s has rows in Penstock that no import brought, and a copy could replace them. To import it all the same, empty the table first"
                                .formatted(id));
            }
        });
    }

    /** A merge gives a partition other parts, so the checksum then says whether its rows are still the same. */
    private boolean isUnchanged(SourcePartition partition) throws IOException {
        Copy last = copies.getOrDefault(partition.id(), Copy.NONE);
        if (last.checksum().isEmpty() || !(last.targetId().isEmpty() || lastBlocks.containsKey(last.targetId()))) {
            return false;
        }
        if (table.hasParts() && last.parts().equals(partition.parts())) {
            return true;
        }
        if (!checksum.seesEveryChange() || !last.checksum().equals(checksum.of(source, rows(partition)))) {
            return false;
        }
        record(partition.id(), new Copy(last.targetId(), partition.parts(), last.checksum(), last.lastBlock()));
        return true;
    }

    private Outcome copy(SourcePartition partition, ImportProgress progress) throws IOException {
        staging.load(
                source,
                rows(partition) + (table.collapses() ? " ORDER BY _part_index, _part_offset" : ""),
                rows -> progress.watching(table.name(), partition, rows));
        String received = checksum.of(target, StagingTable.NAME);
        String original = checksum.of(source, rows(partition));
        boolean isVerified = received.equals(original);
        if (!isVerified && !hasChanged(partition, original)) {
            throw new PenstockException(
                    ErrorCode.CHECKSUM_DOESNT_MATCH,
                    "Its partition %s has %s in ClickHouse, and %s in Penstock. The copy was not kept"
                            .formatted(partition.id(), original, received));
        }
        requireAllRows(partition, original);
        String targetId = "";
        if (RowChecksum.rowCount(received) == 0) {
            drop(partition.id());
        } else {
            targetId = replace(partition);
        }
        long lastBlock = lastBlocks.getOrDefault(targetId, 0L);
        record(
                partition.id(),
                isVerified
                        ? new Copy(targetId, partition.parts(), received, lastBlock)
                        : new Copy(targetId, "", "", lastBlock));
        return isVerified ? Outcome.COPIED : Outcome.UNVERIFIED;
    }

    /** The checksum is blind to rows that the user cannot see. */
    private void requireAllRows(SourcePartition partition, String original) throws IOException {
        long seen = RowChecksum.rowCount(original);
        if (partition.rowCount().orElse(seen) != seen && !hasChanged(partition, original)) {
            throw new PenstockException(
                    ErrorCode.ACCESS_DENIED,
                    "Its partition %s has %d rows in ClickHouse, of which this user sees %d. Import as a user without a row policy, and without a setting such as final"
                            .formatted(partition.id(), partition.rowCount().getAsLong(), seen));
        }
    }

    private boolean hasChanged(SourcePartition partition, String original) throws IOException {
        return table.hasParts()
                ? !source.partitions(table).contains(partition)
                : !checksum.of(source, rows(partition)).equals(original);
    }

    /** Returns the partition's id in Penstock, which is not ClickHouse's if it is a hash. */
    private String replace(SourcePartition partition) throws IOException {
        List<String> ids = destination.partitionKey().isEmpty()
                ? List.of(SourcePartition.WHOLE_TABLE.id())
                : staging.partitionIds();
        String id = ids.get(0);
        if (ids.size() > 1
                || (lastBlocks.containsKey(id)
                        && !id.equals(
                                copies.getOrDefault(partition.id(), Copy.NONE).targetId()))) {
            throw new PenstockException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The rows of its partition %s are not one whole partition in Penstock. Give the table the same PARTITION BY on both servers"
                            .formatted(partition.id()));
        }
        record(partition.id(), Copy.begun(id));
        target.run("ALTER TABLE %s REPLACE PARTITION ID %s FROM %s"
                .formatted(destination.name(), SqlQuoting.string(id), StagingTable.NAME));
        lastBlocks = target.lastBlocks(destination.name());
        return id;
    }

    private void drop(String sourceId) throws IOException {
        String id = copies.getOrDefault(sourceId, Copy.NONE).targetId();
        if (lastBlocks.remove(id) != null) {
            target.run("ALTER TABLE %s DROP PARTITION ID %s".formatted(destination.name(), SqlQuoting.string(id)));
        }
        record(sourceId, Copy.NONE);
    }

    private void record(String sourceId, Copy copy) throws IOException {
        journal.putCopy(destination.id(), sourceId, copy);
        copies.put(sourceId, copy);
    }

    private String rows(SourcePartition partition) {
        return table.storage()
                + (table.hasParts() ? " WHERE _partition_id = " + SqlQuoting.string(partition.id()) : "");
    }
}

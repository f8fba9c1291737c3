package dev.penstock.internal.command.backup;

import com.google.common.collect.Lists;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.PartitionPosition;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.commit.Transaction;
import java.util.ArrayList;
import java.util.List;

/**
 * A position without its group or its path, which may be another after a restore.
 *
 * @param cluster Kafka's id, and empty in Keeper mode
 */
record SavedPosition(String cluster, String topic, int partition, PartitionPosition position) {
    /** Those of the table's topics. Kafka is not asked, so in classic mode they are those of the group in any cluster. */
    static List<SavedPosition> allOf(KafkaTable table, Snapshot snapshot) {
        List<SavedPosition> found = new ArrayList<>();
        snapshot.below(StoreKey.POSITIONS).forEach((key, position) -> {
            List<String> names = Lists.reverse(key.names());
            SavedPosition saved = new SavedPosition(
                    table.isClassic() ? names.get(3) : "", names.get(1), Integer.parseInt(names.get(0)), position);
            if (saved.key(table).equals(key) && table.reads(saved.topic())) {
                found.add(saved);
            }
        });
        return found;
    }

    /** The store may still have later positions, also for partitions that the backup has not seen and holds no row of. */
    static void restore(List<SavedPosition> positions, KafkaTable table, Transaction transaction) {
        if (!positions.isEmpty()) {
            allOf(table, transaction.snapshot())
                    .forEach(later -> transaction.put(
                            later.key(table),
                            new PartitionPosition(0, later.position().topicId(), 0).asRestored()));
            positions.forEach(
                    saved -> transaction.put(saved.key(table), saved.position().asRestored()));
        }
    }

    private StoreKey<PartitionPosition> key(KafkaTable table) {
        return table.positionKey(cluster, topic, partition);
    }
}

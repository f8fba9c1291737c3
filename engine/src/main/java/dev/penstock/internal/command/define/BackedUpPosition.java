package dev.penstock.internal.command.define;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import com.google.common.collect.Lists;
import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.List;

/**
 * A position without its group or its path, which may be another after a restore.
 *
 * @param cluster Kafka's id, and empty in Keeper mode
 */
public record BackedUpPosition(String cluster, String topic, int partition, PartitionPosition position) {
    /** Those of the table's topics. Kafka is not asked, so in classic mode they are those of the group in any cluster. */
    public static List<BackedUpPosition> allOf(KafkaTable table, Snapshot snapshot) {
        List<BackedUpPosition> found = new ArrayList<>();
        snapshot.below(StoreKey.POSITIONS).forEach((key, position) -> {
            List<String> names = Lists.reverse(key.names());
            BackedUpPosition saved = new BackedUpPosition(
                    table.isClassic() ? names.get(3) : "", names.get(1), Integer.parseInt(names.get(0)), position);
            if (saved.key(table).equals(key) && table.reads(saved.topic())) {
                found.add(saved);
            }
        });
        return found;
    }

    /** The store may still have later positions, also for partitions that the backup has not seen and holds no row of. */
    public static void restore(List<BackedUpPosition> positions, KafkaTable table, Transaction transaction) {
        if (!positions.isEmpty()) {
            allOf(table, transaction.snapshot())
                    .forEach(later -> transaction.put(
                            later.key(table),
                            new PartitionPosition(0, later.position().topicId(), 0).asRestored()));
            positions.forEach(
                    saved -> transaction.put(saved.key(table), saved.position().asRestored()));
        }
    }

    /**
     * In classic mode positions belong to the group. A restored table that gets another group before its first start
     * takes them along, since it would otherwise read the messages of its restored rows again.
     *
     * @param transaction already holds the change, to the table or to its collection, that may have given it another group
     */
    public static void followGroup(Table table, QueryContext before, Transaction transaction) {
        if (!table.dormant()) {
            return;
        }
        Snapshot snapshot = transaction.snapshot();
        KafkaTable from = KafkaStorage.table(table, before);
        KafkaTable to = KafkaStorage.table(snapshot.table(table.id()).orElseThrow(), before.over(snapshot));
        if (!from.isClassic() || from.group().equals(to.group())) {
            return;
        }
        for (BackedUpPosition saved : allOf(from, snapshot)) {
            if (snapshot.get(saved.key(to))
                    .filter(theirs -> !theirs.isRestored())
                    .isPresent()) {
                throw new PenstockException(
                        BAD_ARGUMENTS,
                        "The group %s already has positions in %s, which those of the restored %s would replace. Choose a new group"
                                .formatted(SqlQuoting.string(to.group()), saved.topic(), table.name()));
            }
            transaction.put(saved.key(to), saved.position());
        }
    }

    private StoreKey<PartitionPosition> key(KafkaTable table) {
        return table.positionKey(cluster, topic, partition);
    }
}

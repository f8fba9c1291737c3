package dev.penstock.internal.command.define;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import com.google.common.collect.Lists;
import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.PartitionPosition;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.SqlQuoting;
import java.util.List;

/**
 * In classic mode positions belong to the group. A restored table that gets another group before its first start takes
 * them along, since it would otherwise read the messages of its restored rows again.
 */
public final class RestoredPositions {
    private RestoredPositions() {}

    /** The transaction already holds the change, to the table or to its collection, that may have given it another group. */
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
        snapshot.below(StoreKey.POSITIONS).forEach((key, position) -> {
            List<String> names = Lists.reverse(key.names());
            String cluster = names.get(3);
            String topic = names.get(1);
            int partition = Integer.parseInt(names.get(0));
            if (from.reads(topic) && key.equals(from.positionKey(cluster, topic, partition))) {
                StoreKey<PartitionPosition> moved = to.positionKey(cluster, topic, partition);
                if (snapshot.get(moved).filter(theirs -> !theirs.isRestored()).isPresent()) {
                    throw new PenstockException(
                            BAD_ARGUMENTS,
                            "The group %s already has positions in %s, which those of the restored %s would replace. Choose a new group"
                                    .formatted(SqlQuoting.string(to.group()), topic, table.name()));
                }
                transaction.put(moved, position);
            }
        });
    }
}

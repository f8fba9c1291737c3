package dev.penstock.internal.command.backup;

import static dev.penstock.spi.ErrorCode.ABORTED;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.client.GroupMember;
import dev.penstock.internal.ingest.client.KafkaCluster;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.spi.SqlQuoting;
import java.util.List;

/** Decides whether a restored or imported Kafka table may have its first SYSTEM START, which makes it join its consumer group. */
public final class RestoredTableStartCheck {
    private RestoredTableStartCheck() {}

    /** Kafka would share the partitions out between the table and the group's other members, and each would miss the rest. */
    public static void check(KafkaTable table, KafkaCluster broker) {
        table.requireSecrets();
        List<GroupMember> others = broker.foreignReaders(table::reads);
        if (!others.isEmpty()) {
            throw new PenstockException(ABORTED, """
                    %s stays stopped, since it would take messages from %s at %s%s, live in its consumer group %s. \
                    To take over, detach the original or shut it down; SYSTEM STOP is not enough, and a member that \
                    was killed stays until its session times out. To read beside it, from the backup's positions if it was restored, use \
                    ALTER TABLE %1$s MODIFY SETTING kafka_group_name = '...' with a new group\
                    """.formatted(
                            table.table().name(),
                            SqlQuoting.string(others.get(0).clientId()),
                            others.get(0).host(),
                            others.size() == 1 ? "" : " and " + (others.size() - 1) + " more",
                            SqlQuoting.string(table.group())));
        }
    }
}

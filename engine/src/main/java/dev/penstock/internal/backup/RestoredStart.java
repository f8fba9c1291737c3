package dev.penstock.internal.backup;

import static dev.penstock.internal.error.ErrorCode.ABORTED;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.log.Broker;
import dev.penstock.internal.log.GroupMember;
import dev.penstock.internal.table.KafkaTable;
import dev.penstock.internal.type.Quoting;
import java.util.List;

/** Decides whether a restored Kafka table may have its first SYSTEM START, which makes it join its consumer group. */
public final class RestoredStart {
    private RestoredStart() {}

    /** Kafka would share the partitions out between the table and the group's other members, and each would miss the rest. */
    public static void check(KafkaTable table, Broker broker) {
        table.requireSecrets();
        List<GroupMember> rivals = Broker.await(broker.foreignMembers()).stream()
                .filter(member ->
                        member.topics().isEmpty() || member.topics().stream().anyMatch(table::reads))
                .toList();
        if (!rivals.isEmpty()) {
            throw new PenstockException(ABORTED, """
                    %s stays stopped, since it would take messages from %s at %s%s, live in its consumer group %s. \
                    To take over, detach the original or shut it down; SYSTEM STOP is not enough, and a member that \
                    was killed stays until its session times out. To read beside it from the backup's positions, use \
                    ALTER TABLE %1$s MODIFY SETTING kafka_group_name = '...' with a new group\
                    """.formatted(
                            table.table().name(),
                            Quoting.string(rivals.get(0).clientId()),
                            rivals.get(0).host(),
                            rivals.size() == 1 ? "" : " and " + (rivals.size() - 1) + " more",
                            Quoting.string(table.group())));
        }
    }
}

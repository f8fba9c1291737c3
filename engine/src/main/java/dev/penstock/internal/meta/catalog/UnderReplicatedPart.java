package dev.penstock.internal.meta.catalog;

import dev.penstock.spi.PartId;
import java.util.List;
import java.util.UUID;

/**
 * Marks a part that was committed with too few copies, until it has enough. If the part is lost and dropped first, the
 * entry stays, so that its Kafka offsets can be reported as a gap.
 *
 * @param holders the nodes that have synced the file so far
 * @param offsets the messages that the part's rows came from
 */
public record UnderReplicatedPart(PartId file, List<UUID> holders, List<OffsetRange> offsets) {
    public UnderReplicatedPart withHolders(List<UUID> hosts) {
        return new UnderReplicatedPart(file, hosts, offsets);
    }

    public UnderReplicatedPart withoutOffsets() {
        return new UnderReplicatedPart(file, holders, List.of());
    }
}

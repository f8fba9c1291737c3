package dev.penstock.internal.meta.catalog;

import dev.penstock.internal.meta.catalog.position.OffsetRange;
import dev.penstock.spi.PartId;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Marks a part that was committed with too few copies, until it has enough. If the part is lost and dropped first, the
 * entry stays, so that its Kafka offsets can be reported as a gap.
 *
 * @param holders the nodes that have synced the file so far
 * @param offsets span the messages that the part's rows came from
 * @param streamed present while the part could be repaired from its topics
 */
public record UnderReplicatedPart(
        PartId file,
        List<UUID> holders,
        List<OffsetRange> offsets,
        @Nullable PartSourceOffsets streamed) {
    public UnderReplicatedPart withHolders(List<UUID> hosts) {
        return new UnderReplicatedPart(file, hosts, offsets, streamed);
    }

    public UnderReplicatedPart withoutOffsets() {
        return new UnderReplicatedPart(file, holders, List.of(), null);
    }

    public UnderReplicatedPart beyondRepair() {
        return new UnderReplicatedPart(file, holders, offsets, null);
    }
}

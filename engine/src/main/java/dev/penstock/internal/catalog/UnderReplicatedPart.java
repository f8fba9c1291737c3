package dev.penstock.internal.catalog;

import dev.penstock.internal.disk.PartId;
import java.util.List;
import java.util.UUID;

/**
 * The entry of a part that was committed with too few copies. It goes when the part has enough. An entry that outlives its
 * part stands for a part that was given up, whose offsets are yet to be reported as a gap.
 *
 * @param holders the nodes that have synced the file so far
 * @param offsets the messages that the part's rows came from
 */
public record UnderReplicatedPart(PartId file, List<UUID> holders, List<OffsetRange> offsets) {
    public UnderReplicatedPart heldBy(List<UUID> hosts) {
        return new UnderReplicatedPart(file, hosts, offsets);
    }

    public UnderReplicatedPart withoutOffsets() {
        return new UnderReplicatedPart(file, holders, List.of());
    }
}

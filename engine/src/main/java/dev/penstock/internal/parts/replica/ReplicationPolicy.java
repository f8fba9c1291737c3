package dev.penstock.internal.parts.replica;

import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.spi.Host;
import dev.penstock.spi.PartId;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * How many replicas must have a commit's new parts before the commit is made.
 *
 * @param quorum the copies without which it fails, or {@link #MAJORITY}
 * @param toAll whether every replica in reach gets one, rather than just enough of them
 * @param foreignTables the tables of the commit that this node does not have, with the nodes that do. It keeps no copy of their parts
 */
public record ReplicationPolicy(long quorum, boolean toAll, Map<UUID, List<Host>> foreignTables) {
    public static final long MAJORITY = -1;

    /** For parts that replace others. They can be large, and no query should have to wait for one. */
    public static final ReplicationPolicy EVERYWHERE = new ReplicationPolicy(0, true, Map.of());

    /** How many copies of a new part this node keeps: one or none. */
    int ownCopies(PartId file) {
        return foreignTables.containsKey(file.table()) ? 0 : 1;
    }

    List<Host> replicasOf(PartId file, Snapshot snapshot) {
        List<Host> foreign = foreignTables.get(file.table());
        return foreign == null ? snapshot.hosts(file.table()) : foreign;
    }

    long required(int replicas) {
        return quorum == MAJORITY ? replicas / 2 + 1 : quorum;
    }
}

package dev.penstock.internal.meta.catalog;

import java.util.UUID;

/**
 * How a table relates to tables on other nodes: its ZooKeeper path, its replica name and its shared UUID.
 *
 * @param uuid the value of {@code {uuid}}
 * @param onCluster whether it was made ON CLUSTER, so that a node that joins later gets it too
 * @param path with its macros expanded, or empty. Replicated tables and KeeperMaps on one path share their rows, and
 *     Kafka tables their positions
 * @param replica its name among the tables on the path
 */
public record KeeperPlacement(UUID uuid, boolean onCluster, String path, String replica) {
    public static KeeperPlacement of(UUID uuid, boolean onCluster) {
        return new KeeperPlacement(uuid, onCluster, "", "");
    }

    public KeeperPlacement at(String path, String replica) {
        return new KeeperPlacement(uuid, onCluster, path, replica);
    }
}

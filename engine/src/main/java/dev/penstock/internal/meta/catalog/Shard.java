package dev.penstock.internal.meta.catalog;

import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.Host;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The nodes that have the same shard's name.
 *
 * @param number counts from 1, in the order of the names
 * @param replicas in the order of their names
 */
public record Shard(int number, String name, List<Host> replicas) {
    public static List<Shard> allOf(Snapshot snapshot) {
        List<Shard> shards = new ArrayList<>();
        snapshot.hosts().stream()
                .collect(Collectors.groupingBy(host -> host.profile().shard(), LinkedHashMap::new, Collectors.toList()))
                .forEach((name, replicas) -> shards.add(new Shard(shards.size() + 1, name, List.copyOf(replicas))));
        return shards;
    }

    public static boolean areSeveral(Snapshot snapshot) {
        return allOf(snapshot).size() > 1;
    }

    /** Its share of the rows that a Distributed table spreads. The first replica decides. */
    public int weight() {
        return replicas.get(0).profile().weight();
    }

    /** False until one of its nodes has copied the cluster's definitions. Before that it has no rows, and gets none. */
    public boolean hasJoined() {
        return replicas.stream().anyMatch(Host::furnished);
    }

    /**
     * The replica whose table of some name stands for the shard: the snapshot's own node, or else the first that has such a
     * table. Who is alive plays no part, since tables that are not replicated differ from node to node.
     */
    public Host replicaFor(Function<Snapshot, TableName> name, Snapshot snapshot) {
        return replicas.stream()
                .filter(host -> host.id().equals(snapshot.hostId()))
                .findFirst()
                .or(() -> replicas.stream()
                        .filter(host -> {
                            Snapshot theirs = snapshot.as(host.id());
                            return theirs.catalog().find(name.apply(theirs)).isPresent();
                        })
                        .findFirst())
                .orElse(replicas.get(0));
    }
}

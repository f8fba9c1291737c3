package dev.penstock.internal.meta.catalog;

import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** The ids of some processes of this store's nodes, newest first. */
public record RecentProcesses(List<UUID> ids) {
    /** They matter for minutes, so this is enough for all nodes of a large cluster to start several times. */
    private static final int REMEMBERED = 200;

    public static RecentProcesses at(StoreKey<RecentProcesses> key, Snapshot snapshot) {
        return snapshot.get(key).orElse(new RecentProcesses(List.of()));
    }

    public RecentProcesses with(List<UUID> newer) {
        return new RecentProcesses(Stream.concat(newer.stream(), ids.stream())
                .distinct()
                .limit(REMEMBERED)
                .toList());
    }
}

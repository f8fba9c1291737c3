package dev.penstock.internal.meta.catalog;

import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** The processes of this store that have lately put a probe into a bucket, newest first. Any other probe there is a copy's. */
public record CopyProbes(List<UUID> processes) {
    /** A probe lies there for minutes, so this is enough for all nodes of a large cluster to start several times. */
    private static final int REMEMBERED = 200;

    public static CopyProbes in(Snapshot snapshot) {
        return snapshot.get(StoreKey.COPY_PROBES).orElse(new CopyProbes(List.of()));
    }

    public CopyProbes with(UUID process) {
        return new CopyProbes(Stream.concat(Stream.of(process), processes.stream())
                .distinct()
                .limit(REMEMBERED)
                .toList());
    }
}

package dev.penstock.spi.s3;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The disks that a table may use. New parts go to the first volume that takes them, and a TTL or MOVE takes them further. */
public record StoragePolicy(String name, List<Volume> volumes) {
    /** The name of the data directory as a disk, and of the policy and the volume that have only that disk. */
    public static final String DEFAULT_NAME = "default";

    public static final StoragePolicy DEFAULT =
            new StoragePolicy(DEFAULT_NAME, List.of(new Volume(DEFAULT_NAME, List.of(DEFAULT_NAME), 0)));

    /** A new part above the maximum goes to a later volume, if there is one. A maximum of 0 is no limit. */
    public record Volume(String name, List<String> disks, long maximumPartBytes) {
        boolean takes(long sizeBytes) {
            return maximumPartBytes == 0 || sizeBytes <= maximumPartBytes;
        }
    }

    /** That of a table with the setting {@code disk}, under ClickHouse's names. */
    public static StoragePolicy ofDisk(String disk) {
        return new StoragePolicy("__" + disk, List.of(new Volume("_volume_" + disk, List.of(disk), 0)));
    }

    /** The volumes that may take what is made from parts on these disks. It never goes to an earlier volume than they are on. */
    public List<Volume> volumesAfter(Collection<String> sourceDisks) {
        int first = volumes.size() - 1;
        while (first > 0 && Collections.disjoint(volumes.get(first).disks(), sourceDisks)) {
            first--;
        }
        return volumes.subList(first, volumes.size());
    }

    /** The first of those that takes a part of this size, or else the last. */
    public Volume volumeFor(long sizeBytes, Collection<String> sourceDisks) {
        return volumesAfter(sourceDisks).stream()
                .filter(volume -> volume.takes(sizeBytes))
                .findFirst()
                .orElse(volumes.get(volumes.size() - 1));
    }

    public List<String> disks() {
        return volumes.stream().flatMap(volume -> volume.disks().stream()).toList();
    }

    public Optional<Volume> volume(String volume) {
        return volumes.stream().filter(each -> each.name().equals(volume)).findFirst();
    }
}

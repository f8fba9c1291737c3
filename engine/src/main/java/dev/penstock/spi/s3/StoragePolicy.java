package dev.penstock.spi.s3;

import java.util.List;
import java.util.Optional;

/** The disks that a table may use. New parts go to the first volume that takes them, and a TTL or MOVE takes them further. */
public record StoragePolicy(String name, List<Volume> volumes) {
    /** The name of the data directory as a disk, and of the policy and the volume that have only that disk. */
    public static final String DEFAULT_NAME = "default";

    public static final StoragePolicy DEFAULT = ofDisk(DEFAULT_NAME, DEFAULT_NAME);

    /** A new part above the maximum goes to a later volume, if there is one. A maximum of 0 is no limit. */
    public record Volume(String name, List<String> disks, long maximumPartBytes) {}

    public static StoragePolicy ofDisk(String name, String disk) {
        return new StoragePolicy(name, List.of(new Volume(name, List.of(disk), 0)));
    }

    public List<String> disks() {
        return volumes.stream().flatMap(volume -> volume.disks().stream()).toList();
    }

    public Optional<Volume> volume(String volume) {
        return volumes.stream().filter(each -> each.name().equals(volume)).findFirst();
    }
}

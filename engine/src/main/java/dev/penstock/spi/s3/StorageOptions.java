package dev.penstock.spi.s3;

import java.util.Map;

/** The way to object storage, and the config's disks and storage policies by name. */
public record StorageOptions(
        ObjectStores objectStores, Map<String, S3Disk> disks, Map<String, StoragePolicy> policies) {
    public static final StorageOptions NONE = new StorageOptions(ObjectStores.NONE, Map.of(), Map.of());

    public StorageOptions using(ObjectStores stores) {
        return new StorageOptions(stores, disks, policies);
    }
}

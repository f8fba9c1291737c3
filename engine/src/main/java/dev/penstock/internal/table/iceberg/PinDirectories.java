package dev.penstock.internal.table.iceberg;

import dev.penstock.internal.meta.catalog.SnapshotPin;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.disk.DataDirectory;
import dev.penstock.internal.parts.s3.S3Disks;
import dev.penstock.spi.s3.S3Disk;
import dev.penstock.spi.s3.StoragePolicy;
import org.jspecify.annotations.Nullable;

/** Puts a table's manifests where its new parts go, since its readers can reach those. */
public record PinDirectories(S3Disks disks, DataDirectory local) {
    /** Null for the data directory. */
    SnapshotPin.@Nullable ManifestDisk diskFor(Table table) {
        String disk = disks.policy(table).volumes().get(0).disks().get(0);
        return disk.equals(StoragePolicy.DEFAULT_NAME) ? null : new SnapshotPin.ManifestDisk(table.id(), disk);
    }

    PinDirectory of(SnapshotPin pin) {
        if (pin.disk() == null) {
            return new LocalPinDirectory(
                    local.icebergDirectory().resolve(pin.id().toString()));
        }
        S3Disk disk = disks.disk(pin.disk().table(), pin.disk().name());
        return new ObjectPinDirectory(
                disks.open(disk),
                disk.url().withKey(disks.prefix(disk) + "iceberg/" + pin.id()),
                local.transferDirectory());
    }
}

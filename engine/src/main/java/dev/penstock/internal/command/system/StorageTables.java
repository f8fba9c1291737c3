package dev.penstock.internal.command.system;

import com.google.common.collect.Streams;
import dev.penstock.internal.meta.catalog.DiskParameters;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.parts.s3.InlineDisks;
import dev.penstock.internal.parts.s3.S3Disks;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.query.Storages;
import dev.penstock.internal.table.query.SystemTable;
import dev.penstock.spi.s3.S3Disk;
import dev.penstock.spi.s3.StoragePolicy;
import java.io.File;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** {@code system.disks}, {@code system.storage_policies} and {@code system.events}. */
public record StorageTables(S3Disks disks, Storages storages, Path dataDirectory) {
    /** As a UInt64, the greatest number, which is ClickHouse's answer for the space in a bucket. */
    private static final long UNLIMITED = -1;

    private record DiskRow(String name, String path, boolean isRemote) {}

    private record VolumeRow(StoragePolicy policy, StoragePolicy.Volume volume) {}

    public List<SystemTable> all() {
        return List.of(diskTable(), policyTable(), eventTable());
    }

    private SystemTable diskTable() {
        File local = dataDirectory.toFile();
        return new SystemTable.Builder<DiskRow>()
                .text("name", DiskRow::name)
                .text("path", DiskRow::path)
                .column("free_space", "UInt64", row -> row.isRemote() ? UNLIMITED : local.getUsableSpace())
                .column("total_space", "UInt64", row -> row.isRemote() ? UNLIMITED : local.getTotalSpace())
                .column("unreserved_space", "UInt64", row -> row.isRemote() ? UNLIMITED : local.getUsableSpace())
                .column("keep_free_space", "UInt64", row -> 0L)
                .text("type", row -> row.isRemote() ? "ObjectStorage" : "Local")
                .text("object_storage_type", row -> row.isRemote() ? "S3" : "None")
                .text("metadata_type", row -> row.isRemote() ? "Local" : "None")
                .column("is_encrypted", "UInt8", row -> false)
                .column("is_read_only", "UInt8", row -> false)
                .column("is_write_once", "UInt8", row -> false)
                .column("is_remote", "UInt8", DiskRow::isRemote)
                .column("is_broken", "UInt8", row -> false)
                .build("disks", this::diskRows);
    }

    private Stream<DiskRow> diskRows(Snapshot snapshot) {
        Stream<S3Disk> own = snapshot.catalog().tablesEvenIfDetached().stream()
                .flatMap(table -> DiskParameters.of(table).stream())
                .map(InlineDisks::of);
        Stream<DiskRow> remote = Stream.concat(disks.options().disks().values().stream(), own)
                .map(disk -> new DiskRow(disk.name(), disk.url().toString(), true));
        return Stream.concat(Stream.of(new DiskRow(StoragePolicy.DEFAULT_NAME, dataDirectory + "/", false)), remote)
                .distinct()
                .sorted(Comparator.comparing(DiskRow::name));
    }

    private SystemTable policyTable() {
        return new SystemTable.Builder<VolumeRow>()
                .text("policy_name", row -> row.policy().name())
                .text("volume_name", row -> row.volume().name())
                .column(
                        "volume_priority",
                        "UInt64",
                        row -> 1 + row.policy().volumes().indexOf(row.volume()))
                .column("disks", "Array(String)", row -> row.volume().disks())
                .column("volume_type", "Enum8('JBOD' = 0, 'SINGLE_DISK' = 1, 'UNKNOWN' = 2)", row -> "JBOD")
                .column("max_data_part_size", "UInt64", row -> row.volume().maximumPartBytes())
                .column("move_factor", "Float32", row -> 0.0)
                .column("prefer_not_to_merge", "UInt8", row -> false)
                .column("perform_ttl_move_on_insert", "UInt8", row -> false)
                .build("storage_policies", this::volumeRows);
    }

    private Stream<VolumeRow> volumeRows(Snapshot snapshot) {
        Stream<StoragePolicy> used = snapshot.catalog().tables().stream()
                .filter(table -> storages.has(table, Storage.Feature.SORTED_PARTS))
                .flatMap(table -> disks.findPolicy(table).stream());
        return Streams.concat(Stream.of(StoragePolicy.DEFAULT), disks.options().policies().values().stream(), used)
                .distinct()
                .sorted(Comparator.comparing(StoragePolicy::name))
                .flatMap(policy -> policy.volumes().stream().map(volume -> new VolumeRow(policy, volume)));
    }

    /** As in ClickHouse, an event that has not happened since the start has no row. */
    private SystemTable eventTable() {
        return new SystemTable.Builder<Map.Entry<String, Long>>()
                .text("event", Map.Entry::getKey)
                .column("value", "UInt64", Map.Entry::getValue)
                .text("name", Map.Entry::getKey)
                .build("events", snapshot -> disks.options().objectStores().events().entrySet().stream());
    }
}

package dev.penstock.internal.parts.s3;

import static dev.penstock.spi.ErrorCode.UNKNOWN_DISK;
import static dev.penstock.spi.ErrorCode.UNKNOWN_POLICY;
import static dev.penstock.spi.s3.StoragePolicy.DEFAULT_NAME;
import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimap;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.meta.catalog.DiskParameters;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.InlineDisk;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.s3.ObjectStore;
import dev.penstock.spi.s3.S3Access;
import dev.penstock.spi.s3.S3Disk;
import dev.penstock.spi.s3.S3Url;
import dev.penstock.spi.s3.StorageOptions;
import dev.penstock.spi.s3.StoragePolicy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;

/**
 * Says which disks a table uses, and opens their buckets. A disk is the config's, or a table's own. A table's own disk
 * serves no other table, whatever its name, so nobody borrows another table's keys.
 */
public final class S3Disks implements AutoCloseable {
    public static final String POLICY_SETTING = "storage_policy";

    private static final Duration UNUSED_BUCKETS_STAY = Duration.ofDays(1);

    private record Bucket(S3Url url, S3Access access) {}

    private final StorageOptions options;
    private final Committer committer;
    private final Cache<Bucket, ObjectStore> buckets = CacheBuilder.newBuilder()
            .expireAfterAccess(UNUSED_BUCKETS_STAY)
            .<Bucket, ObjectStore>removalListener(
                    removed -> requireNonNull(removed.getValue()).close())
            .build();

    S3Disks(StorageOptions options, Committer committer) {
        this.options = options;
        this.committer = committer;
    }

    public StorageOptions options() {
        return options;
    }

    /** A table that was restored without its disk's keys uses the local disk until it gets them. */
    public StoragePolicy policy(Table table) {
        Optional<DiskParameters> own = DiskParameters.of(table);
        if (own.isPresent()) {
            return InlineDisks.lacksKeys(own.get())
                    ? StoragePolicy.DEFAULT
                    : StoragePolicy.ofDisk(InlineDisks.of(own.get()).name());
        }
        Map<String, String> settings = table.engine().settings().texts();
        String disk = settings.getOrDefault(InlineDisk.SETTING, "");
        if (!disk.isEmpty()) {
            return StoragePolicy.ofDisk(
                    disk.equals(DEFAULT_NAME)
                            ? disk
                            : named(Optional.empty(), disk).name());
        }
        String name = settings.getOrDefault(POLICY_SETTING, DEFAULT_NAME);
        StoragePolicy policy = name.equals(DEFAULT_NAME)
                ? StoragePolicy.DEFAULT
                : options.policies().get(name);
        if (policy == null) {
            throw undefined(
                    UNKNOWN_POLICY, "storage policy", name, options.policies().keySet());
        }
        return policy;
    }

    /** Empty where this node's config lacks the table's disk or policy. */
    public Optional<StoragePolicy> findPolicy(Table table) {
        try {
            return Optional.of(policy(table));
        } catch (PenstockException e) {
            return Optional.empty();
        }
    }

    /** Whether small new parts of the table go to object storage. */
    public boolean uploadsNewParts(Table table) {
        return findPolicy(table)
                .filter(policy -> !policy.volumes().get(0).disks().equals(List.of(DEFAULT_NAME)))
                .isPresent();
    }

    /** Whether all that is made from the part goes to object storage, whatever its size. */
    public boolean uploadsSuccessors(Table table, Part part) {
        return findPolicy(table)
                .filter(policy -> policy.volumesAfter(List.of(part.diskName())).stream()
                        .noneMatch(volume -> volume.disks().contains(DEFAULT_NAME)))
                .isPresent();
    }

    /** Where a new part goes that is made from the sources, if any. Empty for the local disk. */
    public Optional<UploadTarget> targetFor(Table table, long sizeBytes, List<Part> sources) {
        return anyOf(
                table,
                policy(table)
                        .volumeFor(sizeBytes, Lists.transform(sources, Part::diskName))
                        .disks());
    }

    /** One of the disks, at random. Empty for the local disk. */
    public static Optional<UploadTarget> anyOf(Table table, List<String> disks) {
        return Optional.of(disks.get(ThreadLocalRandom.current().nextInt(disks.size())))
                .filter(disk -> !disk.equals(DEFAULT_NAME))
                .map(disk -> new UploadTarget(table, disk));
    }

    public S3Disk disk(UploadTarget target) {
        return named(DiskParameters.of(target.table()), target.disk());
    }

    /** A disk that has objects of a table, which may be any node's, or dropped. */
    public S3Disk disk(UUID table, String name) {
        Snapshot known = committer.known();
        return named(
                known.anyReplica(table)
                        .flatMap(DiskParameters::of)
                        .or(() -> known.get(StoreKey.TABLE_DISKS.child(table))),
                name);
    }

    /** Empty where this node's config lacks the disk. */
    public Optional<S3Disk> find(UUID table, String name) {
        try {
            return Optional.of(disk(table, name));
        } catch (PenstockException e) {
            return Optional.empty();
        }
    }

    /** The disks on which this store has objects, or may soon have, as far as this node's config has them. */
    Set<S3Disk> inUse() {
        Snapshot known = committer.known();
        Multimap<UUID, String> names = HashMultimap.create();
        known.tablesEverywhere()
                .filter(table -> table.definition() instanceof Definition.TableDefinition)
                .forEach(table -> findPolicy(table).ifPresent(policy -> names.putAll(table.id(), policy.disks())));
        known.below(StoreKey.UPLOAD_SESSIONS).values().forEach(session -> names.put(session.table(), session.disk()));
        known.below(StoreKey.OBSOLETE_OBJECTS)
                .values()
                .forEach(obsolete ->
                        names.put(obsolete.file().table(), obsolete.object().disk()));
        return names.entries().stream()
                .filter(entry -> !entry.getValue().equals(DEFAULT_NAME))
                .flatMap(entry -> find(entry.getKey(), entry.getValue()).stream())
                .collect(Collectors.toSet());
    }

    private S3Disk named(Optional<DiskParameters> own, String name) {
        return own.map(InlineDisks::of)
                .filter(disk -> disk.name().equals(name))
                .or(() -> Optional.ofNullable(options.disks().get(name)))
                .orElseThrow(() ->
                        undefined(UNKNOWN_DISK, "disk", name, options.disks().keySet()));
    }

    private static PenstockException undefined(ErrorCode code, String kind, String name, Set<String> known) {
        return new PenstockException(
                code,
                "There is no %s %s in the storage_configuration of this node's config%s"
                        .formatted(kind, SqlQuoting.string(name), Suggestions.hint(name, known)));
    }

    /** Empty for a part on the local disk. */
    public Optional<S3Url> url(Part part) {
        return Optional.ofNullable(part.object())
                .map(object -> disk(part.table(), object.disk()).url().withKey(object.key()));
    }

    /** The start of the key of all that this store writes to the disk. */
    public String prefix(S3Disk disk) {
        return disk.url().key() + committer.known().head().store() + "/";
    }

    /** The store is shared, so the caller does not close it. */
    public ObjectStore open(S3Disk disk) {
        return buckets.asMap()
                .computeIfAbsent(
                        new Bucket(disk.url().withKey(""), disk.access()),
                        bucket -> options.objectStores().open(bucket.url(), bucket.access()));
    }

    @Override
    public void close() {
        buckets.invalidateAll();
    }
}

package dev.penstock.internal.parts.replica;

import static dev.penstock.spi.ErrorCode.S3_ERROR;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.parts.cache.RangeSource;
import dev.penstock.internal.parts.s3.S3Disks;
import dev.penstock.spi.ByteRange;
import dev.penstock.spi.PartId;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.s3.ObjectStoreException;
import dev.penstock.spi.s3.S3Disk;
import dev.penstock.spi.s3.S3Url;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Reads the parts that lie in object storage. */
public final class ObjectRanges implements RangeSource {
    /** Background work and the system tables leave a disk alone for this long after a read has failed. Queries still try it. */
    private static final Duration FAILED_DISKS_REST = Duration.ofSeconds(10);

    private record TableDisk(UUID table, String name) {}

    private final Committer committer;
    private final S3Disks disks;
    private final InstantSource clock;
    private final Map<TableDisk, Instant> failures = new ConcurrentHashMap<>();

    /** The parts whose objects were not there at the last try. Merges go around them. */
    private final Set<PartId> missing = ConcurrentHashMap.newKeySet();

    public ObjectRanges(Committer committer, S3Disks disks, InstantSource clock) {
        this.clock = clock;
        this.committer = committer;
        this.disks = disks;
    }

    @Override
    public boolean supplies(Part part) {
        return !part.isOnLocalDisk();
    }

    @Override
    public boolean isReachable(Part part) {
        failures.values()
                .removeIf(time -> Duration.between(time, clock.instant()).abs().compareTo(FAILED_DISKS_REST) > 0);
        return !missing.contains(part.file()) && !failures.containsKey(new TableDisk(part.table(), part.diskName()));
    }

    @Override
    public void read(Part part, ByteRange range, Receiver receiver) {
        Part.StoredObject object = requireNonNull(part.object());
        S3Disk disk = disks.disk(part.table(), object.disk());
        try (InputStream input = disks.open(disk).get(object.key(), range.start(), range.length())) {
            receiver.accept(input);
            missing.remove(part.file());
        } catch (IOException e) {
            throw lost(part, disk.url().withKey(object.key()), "is too short");
        } catch (ObjectStoreException e) {
            if (e.reason() == ObjectStoreException.Reason.NO_SUCH_KEY) {
                throw lost(part, disk.url().withKey(object.key()), "does not exist");
            }
            failures.put(new TableDisk(part.table(), object.disk()), clock.instant());
            throw e;
        }
    }

    private PenstockException lost(Part part, S3Url url, String problem) {
        Snapshot known = committer.known();
        if (!known.exists(part.file())) {
            return new PartReplacedException(part);
        }
        missing.add(part.file());
        return new PenstockException(
                S3_ERROR,
                "The object of part %s, with %d rows, %s. Restore %s, or give the part up with ALTER TABLE %s DROP PART %s"
                        .formatted(
                                part.name(),
                                part.rowCount(),
                                problem,
                                url,
                                known.anyReplica(part.table()).orElseThrow().name(),
                                SqlQuoting.string(part.name())));
    }
}

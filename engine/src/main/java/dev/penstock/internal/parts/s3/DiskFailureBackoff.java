package dev.penstock.internal.parts.s3;

import dev.penstock.internal.base.error.FailureLog;
import dev.penstock.spi.s3.ObjectStore;
import dev.penstock.spi.s3.ObjectStoreException;
import dev.penstock.spi.s3.S3Disk;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a disk that fails from holding up the cleaning of the others, and from flooding the log. One thread uses it. */
final class DiskFailureBackoff {
    private static final Logger LOG = LoggerFactory.getLogger(DiskFailureBackoff.class);
    private static final Duration REST = Duration.ofMinutes(1);

    private record Failure(FailureLog log, Instant time) {}

    private final S3Disks disks;
    private final InstantSource clock;
    private final Map<S3Disk, Failure> failures = new HashMap<>();

    DiskFailureBackoff(S3Disks disks, InstantSource clock) {
        this.disks = disks;
        this.clock = clock;
    }

    /** Returns whether the work was done. After a failure, the disk rests for a while. */
    boolean attempt(S3Disk disk, Consumer<ObjectStore> work) {
        Failure last = failures.get(disk);
        if (last != null && Duration.between(last.time(), clock.instant()).abs().compareTo(REST) < 0) {
            return false;
        }
        FailureLog log =
                last == null ? new FailureLog(LOG, "Deleting unused objects of " + disk.url(), clock) : last.log();
        try {
            work.accept(disks.open(disk));
            log.ended("It works again");
            failures.remove(disk);
            return true;
        } catch (ObjectStoreException e) {
            log.failed(e.getMessage(), e);
            failures.put(disk, new Failure(log, clock.instant()));
            return false;
        }
    }
}

package dev.penstock.internal.parts.s3;

import dev.penstock.internal.base.concurrent.Workers;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.store.NodeLiveness;
import dev.penstock.internal.parts.cache.FilesystemCache;
import dev.penstock.internal.parts.disk.DataDirectory;
import dev.penstock.spi.s3.StorageOptions;
import java.time.InstantSource;

/** The components of a node that deal with parts in object storage. */
public record ObjectStorage(S3Disks disks, PartUploader uploader, ObjectCleaner cleaner) {
    /** The workers upload the parts of one commit side by side. */
    public static ObjectStorage of(
            StorageOptions options,
            Committer committer,
            DataDirectory directory,
            FilesystemCache cache,
            Workers workers,
            NodeLiveness presence,
            InstantSource clock) {
        S3Disks disks = new S3Disks(options, committer);
        PartUploader uploader = new PartUploader(committer, disks, directory.parts(), cache, workers);
        return new ObjectStorage(
                disks, uploader, new ObjectCleaner(committer, disks, directory, uploader, presence, clock));
    }
}

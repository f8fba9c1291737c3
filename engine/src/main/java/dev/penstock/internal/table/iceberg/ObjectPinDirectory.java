package dev.penstock.internal.table.iceberg;

import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;

import dev.penstock.PenstockException;
import dev.penstock.spi.s3.ObjectStore;
import dev.penstock.spi.s3.S3Url;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The manifests of one pin, in object storage.
 *
 * @param url its key does not end with a slash
 * @param scratch a local directory for files on their way
 */
record ObjectPinDirectory(ObjectStore store, S3Url url, Path scratch) implements PinDirectory {
    @Override
    public String location() {
        return PartLocations.location(url);
    }

    @Override
    public void write(String name, byte[] contents) {
        Path file = scratch.resolve(name);
        try {
            try {
                store.put(url.key() + "/" + name, Files.write(file, contents));
            } finally {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            throw new PenstockException(CANNOT_WRITE_TO_FILE, "Cannot use " + file + ": " + e, e);
        }
    }

    /** A reader that tries to write puts its files into subdirectories, and those are not this store's to delete. */
    @Override
    public void delete() {
        String prefix = url.key() + "/";
        store.delete(store.list(prefix)
                .map(ObjectStore.ObjectInfo::key)
                .filter(key -> key.indexOf('/', prefix.length()) < 0)
                .toList());
    }
}

package dev.penstock.spi.s3;

import dev.penstock.PenstockException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One bucket of S3, or of a service like it. Many threads may use it at once.
 *
 * <p>An implementation retries throttling, timeouts and lost replies for a while. Then it throws an
 * {@link ObjectStoreException}, which is a {@link PenstockException}, from streams too. A write that has thrown may still take effect.
 */
public interface ObjectStore extends AutoCloseable {
    record ObjectInfo(String key, long sizeBytes, Instant modified) {}

    /** A multipart upload that was neither completed nor aborted. Its pieces take space, and no listing of objects shows them. */
    record UnfinishedUpload(String key, String id) {}

    /** Empty if there is no such object. */
    Optional<ObjectInfo> head(String key);

    /** The whole object. */
    InputStream get(String key);

    /** At least one byte, and fewer than {@code length} only where the object ends. */
    InputStream get(String key, long offset, long length);

    /** Stores a file of any size. The object appears whole or not at all. */
    void put(String key, Path file);

    /** As {@link #put}, but returns false and changes nothing if the key is taken. */
    boolean putIfAbsent(String key, Path file);

    /** The objects whose keys start with the prefix. Pages are fetched as the stream is read. */
    Stream<ObjectInfo> list(String prefix);

    /** Takes any number of keys, also of objects that do not exist. */
    void delete(List<String> keys);

    List<UnfinishedUpload> unfinishedUploads(String prefix);

    void abort(UnfinishedUpload upload);

    @Override
    void close();
}

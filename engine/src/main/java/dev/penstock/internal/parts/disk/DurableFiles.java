package dev.penstock.internal.parts.disk;

import java.io.IOException;
import java.nio.file.Path;

/**
 * The file operations whose order decides what a power cut leaves. Until a file is synced its content may be lost,
 * and until its directory is synced, so may its name.
 */
public interface DurableFiles {
    /** Writes over the start of a file, which it creates if need be. */
    void write(Path file, byte[] content) throws IOException;

    /** Syncs a file or a directory. */
    void sync(Path path) throws IOException;

    void rename(Path from, Path to) throws IOException;

    /** Deletes a file or an empty directory, if it exists. */
    void delete(Path path) throws IOException;
}

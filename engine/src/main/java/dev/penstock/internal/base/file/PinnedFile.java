package dev.penstock.internal.base.file;

import java.nio.file.Path;

/** A local file that is not evicted before this is closed. The bytes that were asked for may still be on their way. */
public interface PinnedFile extends AutoCloseable {
    /**
     * Waits until those bytes are in the file. No others may be read, since the file may have holes.
     *
     * @param checkpoint runs now and then while it waits, and throws to give up
     */
    Path await(Runnable checkpoint);

    /** The same, for a caller that cannot be cancelled. */
    default Path path() {
        return await(() -> {});
    }

    @Override
    default void close() {}

    /** For a whole file that something else keeps in place. */
    static PinnedFile of(Path path) {
        return checkpoint -> path;
    }
}

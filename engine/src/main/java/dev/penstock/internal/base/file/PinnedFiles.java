package dev.penstock.internal.base.file;

import java.util.ArrayList;
import java.util.List;

/** Files that are pinned before any is waited for, so that their bytes are fetched in parallel. */
public final class PinnedFiles implements AutoCloseable {
    private final List<PinnedFile> files = new ArrayList<>();

    /** Takes the file over, and returns it. */
    public PinnedFile add(PinnedFile file) {
        files.add(file);
        return file;
    }

    public void await(Runnable checkpoint) {
        files.forEach(file -> file.await(checkpoint));
    }

    @Override
    public void close() {
        files.forEach(PinnedFile::close);
        files.clear();
    }
}

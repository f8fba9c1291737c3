package dev.penstock.internal.meta.commit;

import dev.penstock.internal.meta.catalog.Snapshot;

/** The files that a commit would make parts. Exactly one of the two methods decides their fate, perhaps more than once. */
public interface PendingFiles {
    PendingFiles NONE = new PendingFiles() {
        @Override
        public void settle(Snapshot outcome) {}

        @Override
        public void discard() {}
    };

    /** The snapshot is published and shows whether the commit has landed. Keeps the files that it names, and no others. */
    void settle(Snapshot outcome);

    /** The commit has not landed, and never will. */
    void discard();
}

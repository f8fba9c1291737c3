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

    /** These files, and then the others. */
    default PendingFiles and(PendingFiles others) {
        PendingFiles first = this;
        return new PendingFiles() {
            @Override
            public void settle(Snapshot outcome) {
                first.settle(outcome);
                others.settle(outcome);
            }

            @Override
            public void discard() {
                first.discard();
                others.discard();
            }
        };
    }
}

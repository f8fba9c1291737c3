package dev.penstock.internal.sql.plan;

import dev.penstock.internal.base.file.PinnedFile;
import dev.penstock.internal.sql.plan.Relation.RowRange;
import java.util.List;
import java.util.Set;

/** The way to fill a scanned file that lies elsewhere. At its local path, it has only the bytes that have been pinned. */
public interface RemoteFile {
    /** Starts to fetch the footer, and the chunks of these fields in the row groups that hold these rows. */
    PinnedFile pin(Set<Integer> fields, List<RowRange> rows);

    /** The same file, of which a pin also fetches what {@link StoredListAccess} needs to read these fields. */
    RemoteFile withLists(Set<Integer> fields);
}

package dev.penstock.internal.replica;

import dev.penstock.internal.catalog.Part;
import dev.penstock.internal.error.ErrorCode;
import dev.penstock.internal.error.PenstockException;

/** A reader's snapshot names a part that was replaced before this node fetched it. The latest snapshot has the rows. */
public final class PartReplacedException extends PenstockException {
    private static final long serialVersionUID = 1;

    PartReplacedException(Part part) {
        super(ErrorCode.ABORTED, "Part " + part.name() + " was replaced while the statement ran. Run it again");
    }
}

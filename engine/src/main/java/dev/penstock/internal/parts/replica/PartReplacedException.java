package dev.penstock.internal.parts.replica;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.spi.ErrorCode;

/** A reader's snapshot names a part that was replaced before this node fetched it. The latest snapshot has the rows. */
public final class PartReplacedException extends PenstockException {
    private static final long serialVersionUID = 1;

    PartReplacedException(Part part) {
        super(ErrorCode.ABORTED, "Part " + part.name() + " was replaced while the statement ran. Run it again");
    }
}

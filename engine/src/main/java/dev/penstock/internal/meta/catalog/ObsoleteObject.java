package dev.penstock.internal.meta.catalog;

import dev.penstock.spi.PartId;
import java.util.UUID;

/**
 * The object of a part that no table has any more. The commit that drops the part enters it, and it stays until the object is
 * deleted.
 *
 * @param commit the first whose snapshot lacks the part
 * @param host the node that dropped the part, which deletes the object unless it is down
 */
public record ObsoleteObject(PartId file, Part.StoredObject object, long commit, UUID host) {}

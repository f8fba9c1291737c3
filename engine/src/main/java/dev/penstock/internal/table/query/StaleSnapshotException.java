package dev.penstock.internal.table.query;

/**
 * A query that is being planned has reached a table that must show other nodes' latest writes, and its snapshot may lack
 * them. It has done nothing yet, and is planned again once the node has caught up.
 */
public final class StaleSnapshotException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public StaleSnapshotException() {
        super(null, null, false, false);
    }
}

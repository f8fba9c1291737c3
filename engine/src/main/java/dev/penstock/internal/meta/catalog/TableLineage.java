package dev.penstock.internal.meta.catalog;

import java.util.UUID;

/**
 * What has happened to a table as a whole since it was created or rebuilt.
 *
 * @param lostRows whether rows have been deleted, changed or collapsed, so that it no longer has all that its views got
 * @param populated whether POPULATE has given it messages that its Kafka table had passed over
 */
public record TableLineage(boolean lostRows, boolean populated) {
    public static TableLineage of(UUID table, Snapshot snapshot) {
        return snapshot.get(StoreKey.tableLineage(table)).orElse(new TableLineage(false, false));
    }
}

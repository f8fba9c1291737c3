package dev.penstock.server.importer;

import java.util.OptionalLong;

/**
 * A partition in ClickHouse. A table that has no parts counts as one partition.
 *
 * @param parts a digest of its parts, which changes whenever its rows may have. Empty if the table has no parts
 * @param version grows with each INSERT and each mutation, but not with a merge
 * @param sizeBytes uncompressed, or 0 where that is not known
 * @param rowCount that of its parts. Empty if it has none, or if a lightweight DELETE or UPDATE hides some
 */
record SourcePartition(String id, String parts, long version, long sizeBytes, OptionalLong rowCount) {
    static final SourcePartition WHOLE_TABLE = new SourcePartition("all", "", 0, 0, OptionalLong.empty());
}

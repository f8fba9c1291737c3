package dev.penstock.server.importer;

/**
 * A partition in ClickHouse. A table that has no parts counts as one partition.
 *
 * @param parts a digest of its parts, which changes whenever its rows may have. Empty if the table has no parts
 * @param version grows with each INSERT and each mutation, but not with a merge
 * @param sizeBytes uncompressed, or 0 where that is not known
 */
record SourcePartition(String id, String parts, long version, long sizeBytes) {
    static final SourcePartition WHOLE_TABLE = new SourcePartition("all", "", 0, 0);
}

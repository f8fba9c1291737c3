package dev.penstock.server.importer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What earlier runs have copied. It lies in the target, under the ids of the target's tables, so a table that is dropped
 * and created again starts afresh.
 */
record ImportJournal(PenstockTarget target) {
    /**
     * The last copy of a partition.
     *
     * @param targetId the id of the partition in Penstock, or empty if the copy has no rows
     * @param parts as in {@link SourcePartition}. This and the checksum are empty unless the copy was verified
     * @param lastBlock the highest block number of the copy. A higher one shows that someone else has written to it
     */
    record Copy(String targetId, String parts, String checksum, long lastBlock) {
        static final Copy NONE = new Copy("", "", "", 0);

        /** Written ahead of a replacement, whose block numbers are not known until it has happened. */
        static Copy begun(String targetId) {
            return new Copy(targetId, "", "", Long.MAX_VALUE);
        }
    }

    static ImportJournal open(PenstockTarget target) throws IOException {
        target.run("CREATE DATABASE IF NOT EXISTS penstock_import COMMENT 'What penstock import has copied'");
        target.run("CREATE TABLE IF NOT EXISTS penstock_import.definitions (table_id String, digest String)"
                + " ENGINE = ReplacingMergeTree ORDER BY table_id");
        target.run(
                "CREATE TABLE IF NOT EXISTS penstock_import.partitions (table_id String, source_id String, target_id String,"
                        + " parts String, checksum String, last_block Int64) ENGINE = ReplacingMergeTree ORDER BY (table_id, source_id)");
        return new ImportJournal(target);
    }

    static String digest(SourceTable table) {
        return Hashing.sha256()
                .hashString(SecretMasking.hideIn(table.statement()), UTF_8)
                .toString();
    }

    /** The digest of ClickHouse's definition when a table was first imported, by the table's id. */
    Map<String, String> definitions() throws IOException {
        Map<String, String> digests = new HashMap<>();
        target.rows("SELECT * FROM penstock_import.definitions")
                .forEach(row -> digests.put(
                        row.path("table_id").asText(), row.path("digest").asText()));
        return digests;
    }

    void putDefinition(String tableId, SourceTable table) throws IOException {
        insert("definitions", tableId, digest(table));
    }

    /** By the ids of ClickHouse's partitions. */
    Map<String, Copy> copies(String tableId) throws IOException {
        Map<String, Copy> copies = new HashMap<>();
        target.rows("SELECT * FROM penstock_import.partitions FINAL WHERE table_id = " + SqlQuoting.string(tableId))
                .forEach(row -> copies.put(
                        row.path("source_id").asText(),
                        new Copy(
                                row.path("target_id").asText(),
                                row.path("parts").asText(),
                                row.path("checksum").asText(),
                                row.path("last_block").asLong())));
        return copies;
    }

    void putCopy(String tableId, String sourceId, Copy copy) throws IOException {
        insert(
                "partitions",
                tableId,
                sourceId,
                copy.targetId(),
                copy.parts(),
                copy.checksum(),
                String.valueOf(copy.lastBlock()));
    }

    private void insert(String table, String... values) throws IOException {
        target.run("INSERT INTO penstock_import." + table + " VALUES "
                + Stream.of(values).map(SqlQuoting::string).collect(joining(", ", "(", ")")));
    }
}

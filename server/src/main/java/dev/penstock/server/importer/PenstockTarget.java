package dev.penstock.server.importer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.penstock.server.client.ServerConnection;
import dev.penstock.spi.SqlQuoting;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The server that takes the import, in a session whose Kafka tables and refreshable views are created stopped. */
final class PenstockTarget implements ImportSqlEndpoint {
    /** @param storage the table that it writes to if it is a materialized view, and else itself */
    record TargetTable(
            QualifiedName name,
            String id,
            String engine,
            String engineClause,
            String partitionKey,
            String sortingKey,
            QualifiedName storage) {}

    private final ServerConnection connection;

    PenstockTarget(ServerConnection connection) throws IOException {
        this.connection = connection;
        // The other three unlock what ClickHouse's tables could only have been created with.
        connection.query("SET create_stopped = 1, allow_experimental_kafka_offsets_storage_in_keeper = 1,"
                + " kafka_disable_num_consumers_limit = 1, allow_deprecated_syntax_for_merge_tree = 1");
    }

    @Override
    public String run(String statement) throws IOException {
        return connection.query(statement);
    }

    void insert(String statement, InputStream data) throws IOException {
        connection.execute(
                new SequenceInputStream(new ByteArrayInputStream((statement + "\n").getBytes(UTF_8)), data),
                "TabSeparated",
                OutputStream.nullOutputStream());
    }

    Map<QualifiedName, TargetTable> tables(List<String> databases) throws IOException {
        Map<QualifiedName, TargetTable> tables = new LinkedHashMap<>();
        for (JsonNode row :
                rows("SELECT database, name, uuid, engine, engine_full, partition_key, sorting_key, target_database,"
                        + " target_table FROM system.tables WHERE " + ImportSqlEndpoint.inDatabases(databases)
                        + " ORDER BY database, name")) {
            QualifiedName name = QualifiedName.of(row, "name");
            QualifiedName written = new QualifiedName(
                    row.path("target_database").asText(),
                    row.path("target_table").asText());
            tables.put(
                    name,
                    new TargetTable(
                            name,
                            row.path("uuid").asText(),
                            row.path("engine").asText(),
                            row.path("engine_full").asText(),
                            row.path("partition_key").asText(),
                            row.path("sorting_key").asText(),
                            written.table().isEmpty() ? name : written));
        }
        return tables;
    }

    /** The highest block number in each of the table's partitions, by the partition's id. */
    Map<String, Long> lastBlocks(QualifiedName table) throws IOException {
        Map<String, Long> blocks = new HashMap<>();
        rows("SELECT partition_id, max(max_block_number) AS block FROM system.parts WHERE " + table.condition()
                        + " GROUP BY partition_id")
                .forEach(row -> blocks.put(
                        row.path("partition_id").asText(), row.path("block").asLong()));
        return blocks;
    }

    List<String> collections() throws IOException {
        return values("SELECT name FROM system.named_collections");
    }

    void createDatabase(ClickHouseSource.Database database) throws IOException {
        run("CREATE DATABASE IF NOT EXISTS %s COMMENT %s"
                .formatted(SqlQuoting.name(database.name()), SqlQuoting.string(database.comment())));
    }
}

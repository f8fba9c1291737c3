package dev.penstock.server.importer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.server.client.HttpTransport;
import dev.penstock.server.client.StatementFailedException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The server that is imported. It gets only SELECTs, and no settings, so a user with {@code readonly = 1} will do. */
final class ClickHouseSource implements ImportSqlEndpoint {
    private static final Set<String> BUILT_IN = Set.of("system", "information_schema", "INFORMATION_SCHEMA");
    private static final Pattern INNER_TABLE = Pattern.compile("(\\.tmp)?\\.inner(_id)?\\..*", Pattern.DOTALL);

    record Database(String name, String engine, String comment) {
        /** The other engines show the tables of another system. */
        boolean hasOwnTables() {
            return engine.matches("Atomic|Ordinary|Replicated|Shared|Memory|Lazy|Overlay");
        }
    }

    private final HttpTransport transport;

    ClickHouseSource(HttpTransport transport) {
        this.transport = transport;
    }

    @Override
    public String run(String statement) throws IOException {
        ByteArrayOutputStream result = new ByteArrayOutputStream();
        stream(statement, result);
        return result.toString(UTF_8);
    }

    void stream(String query, OutputStream result) throws IOException {
        try {
            transport.query(query, result);
        } catch (StatementFailedException e) {
            throw e.from("ClickHouse");
        }
    }

    /** @param wanted empty for all */
    List<Database> databases(List<String> wanted) throws IOException {
        List<Database> found = rows("SELECT name, engine, comment FROM system.databases ORDER BY name").stream()
                .map(row -> new Database(
                        row.path("name").asText(),
                        row.path("engine").asText(),
                        row.path("comment").asText()))
                .filter(database -> !BUILT_IN.contains(database.name()))
                .toList();
        List<String> names = found.stream().map(Database::name).toList();
        for (String name : wanted) {
            if (!names.contains(name)) {
                throw new PenstockException(
                        ErrorCode.UNKNOWN_DATABASE,
                        "ClickHouse shows this user no database " + SqlQuoting.name(name) + " to import"
                                + Suggestions.hint(name, names));
            }
        }
        return found.stream()
                .filter(database -> wanted.isEmpty() || wanted.contains(database.name()))
                .toList();
    }

    /** An inner table is not listed by itself, but as the storage of its view. */
    List<SourceTable> tables(List<String> databases) throws IOException {
        List<JsonNode> rows = rows("SELECT database, name, uuid, engine, create_table_query FROM system.tables WHERE "
                + ImportSqlEndpoint.inDatabases(databases) + " ORDER BY database, name");
        Map<QualifiedName, String> engines = new HashMap<>();
        rows.forEach(row ->
                engines.put(QualifiedName.of(row, "name"), row.path("engine").asText()));
        List<SourceTable> tables = new ArrayList<>();
        for (JsonNode row : rows) {
            QualifiedName name = QualifiedName.of(row, "name");
            QualifiedName storage = Stream.of(".inner_id." + row.path("uuid").asText(), ".inner." + name.table())
                    .map(inner -> new QualifiedName(name.database(), inner))
                    .filter(engines::containsKey)
                    .findFirst()
                    .orElse(name);
            if (!INNER_TABLE.matcher(name.table()).matches()) {
                tables.add(new SourceTable(
                        name,
                        row.path("engine").asText(),
                        row.path("create_table_query").asText(),
                        storage,
                        engines.getOrDefault(storage, "")));
            }
        }
        return tables;
    }

    /** The CREATE of each function that was made in SQL, by name. */
    Map<String, String> functions() throws IOException {
        Map<String, String> statements = new LinkedHashMap<>();
        rows("SELECT name, create_query FROM system.functions WHERE create_query != '' ORDER BY name")
                .forEach(row -> statements.put(
                        row.path("name").asText(), row.path("create_query").asText()));
        return statements;
    }

    /** The CREATE of a named collection, if the user may see it. One from ClickHouse's config has only its keys and values. */
    Optional<String> collection(String name) throws IOException {
        return rows("SELECT * FROM system.named_collections WHERE name = " + SqlQuoting.string(name)).stream()
                .findFirst()
                .map(row -> !row.path("create_query").asText().isEmpty()
                        ? row.path("create_query").asText()
                        : "CREATE NAMED COLLECTION " + SqlQuoting.name(name) + " AS "
                                + row.path("collection").properties().stream()
                                        .map(entry -> SqlQuoting.name(entry.getKey()) + " = "
                                                + SqlQuoting.string(
                                                        entry.getValue().asText()))
                                        .collect(joining(", ")));
    }

    /** A lightweight UPDATE adds a patch part, whose partition is named after the one that it changes. */
    List<SourcePartition> partitions(SourceTable table) throws IOException {
        if (!table.hasParts()) {
            return List.of(SourcePartition.WHOLE_TABLE);
        }
        return rows("""
                        SELECT replaceRegexpOne(partition_id, '^patch-[0-9a-f]+-', '') AS id,
                            toString(sum(cityHash64(name, hash_of_all_files))) AS parts,
                            max(greatest(max_block_number, toInt64(data_version))) AS version,
                            sum(data_uncompressed_bytes) AS size, sum(rows) AS stored,
                            max(has_lightweight_delete OR startsWith(partition_id, 'patch-')) AS masked
                        FROM system.parts WHERE active AND %s GROUP BY id ORDER BY id""".formatted(table.storage().condition())).stream()
                .map(row -> new SourcePartition(
                        row.path("id").asText(),
                        row.path("parts").asText(),
                        row.path("version").asLong(),
                        row.path("size").asLong(),
                        row.path("masked").asBoolean()
                                ? OptionalLong.empty()
                                : OptionalLong.of(row.path("stored").asLong())))
                .toList();
    }

    boolean isEmpty(SourceTable table) throws IOException {
        return table.storageEngine().equals("Set")
                ? values("SELECT total_rows FROM system.tables WHERE "
                                + table.storage().condition())
                        .equals(List.of("0"))
                : count(table.storage()) == 0;
    }
}

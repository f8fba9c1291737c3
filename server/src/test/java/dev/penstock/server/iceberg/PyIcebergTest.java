package dev.penstock.server.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.penstock.server.PenstockServer;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The real PyIceberg reads through the catalog of the first of two shards. */
@Tag("slow")
class PyIcebergTest {
    private static final String FIRST = "01/r1";
    private static final String SECOND = "02/r1";

    @TempDir
    static Path directory;

    private static Repl python;
    private static TestCluster cluster;

    private final String table = "default." + Fixture.uniqueName();
    private final String load = "catalog.load_table('" + table + "')";

    @BeforeAll
    static void start() throws IOException {
        python = Readers.pyIceberg(directory);
        cluster = new TestCluster(directory, FIRST, SECOND);
        Readers.createUser(cluster.on(FIRST));
        python.ask("(catalog := " + Readers.pyIcebergCatalog(cluster.on(FIRST).url()) + ")");
    }

    @AfterAll
    static void stop() throws IOException {
        if (python != null) {
            python.close();
        }
        if (cluster != null) {
            cluster.close();
        }
    }

    private void run(String node, String... statements) {
        for (String statement : statements) {
            cluster.on(node).run(statement.replace("$table", table));
        }
    }

    private void createOnBothShards(String definition, String settings) {
        run(FIRST, "CREATE TABLE $table ON CLUSTER my_cluster " + definition + " SETTINGS " + settings);
    }

    private static String rows(String loaded) {
        return python.ask("rows(" + loaded + ")").toString().replace('"', '\'');
    }

    @ParameterizedTest
    @EnumSource
    void everyTypeHasItsValuesAndItsBounds(TableDisk disk) {
        EveryType.create(cluster.on(FIRST), table, disk.settings());

        EveryType.assertRows(python.ask("rows(" + load + ")"));
        JsonNode bounds = python.ask("bounds(" + load + ")");
        for (int column = 0; column < EveryType.BOUNDED.size(); column++) {
            EveryType.Sample sample = EveryType.BOUNDED.get(column);
            assertThat(bounds.get("c" + column)).as(sample.type()).isEqualTo(sample.values());
        }
    }

    @Test
    void aFilterSkipsFilesByTheBoundsOfAllTheirRowGroupsAndByTheirNulls() {
        run(
                FIRST,
                "CREATE TABLE $table (p UInt8, n Int32, big UInt64, s Nullable(String)) ENGINE = MergeTree PARTITION BY p"
                        + " ORDER BY n SETTINGS iceberg = 1",
                "INSERT INTO $table SELECT 0, number - 1000, number, if(number < 125000, NULL, 'b') FROM numbers(130000)",
                "INSERT INTO $table VALUES (1, 200000, 18446744073709551615, NULL), (2, 300000, 9223372036854775808, 'z')");
        python.ask("(loaded := " + load + ")");

        assertThat(Stream.of(
                        "n = -1000",
                        "n = 128999",
                        "n = 129000",
                        "n >= 200000",
                        "big > 9223372036854775807",
                        "big > 9223372036854775808",
                        "s IS NULL",
                        "s IS NOT NULL",
                        "s = 'b'",
                        "s = 'c'"))
                .map(condition ->
                        python.ask("files_read(loaded, \"" + condition + "\")").asInt())
                .containsExactly(1, 1, 0, 2, 2, 1, 2, 2, 1, 0);
    }

    @ParameterizedTest
    @EnumSource
    void addedDroppedAndRenamedColumnsFollowInBothShards(TableDisk disk) {
        createOnBothShards(
                "(id UInt8, a String, b String, n Nested(x UInt8)) ENGINE = MergeTree ORDER BY id", disk.settings());
        run(FIRST, "INSERT INTO $table VALUES (1, 'a1', 'b1', [1])");
        run(SECOND, "INSERT INTO $table VALUES (2, 'a2', 'b2', [2])");
        python.ask("(loaded := " + load + ")");

        run(
                FIRST,
                "ALTER TABLE $table ON CLUSTER my_cluster DROP COLUMN a",
                "ALTER TABLE $table ON CLUSTER my_cluster RENAME COLUMN b TO a",
                "ALTER TABLE $table ON CLUSTER my_cluster ADD COLUMN b Nullable(String), ADD COLUMN c Int32 DEFAULT id * 10");
        run(SECOND, "INSERT INTO $table VALUES (3, 'new', [3], 'b3', 7)");

        assertThat(rows("loaded")).isEqualTo("[[1,'a1','b1',[1]],[2,'a2','b2',[2]]]");
        assertThat(rows("loaded.refresh()"))
                .isEqualTo("[[1,'b1',[1],null,10],[2,'b2',[2],null,20],[3,'new',[3],'b3',7]]");
        assertThat(python.ask("[field.name for field in loaded.schema().fields]"))
                .map(JsonNode::asText)
                .containsExactly("id", "a", "n.x", "b", "c");
    }

    /** A lone server deletes at once, while a shard first waits a minute for the others. */
    @Test
    void aLoadedSnapshotOutlastsMergesTtlADropAndARestart() throws IOException {
        ServerConfig config = ServerConfig.defaults().withHttpPort(0).withDataDirectory(directory.resolve("lone node"));
        DroppedTables dropped;
        try (PenstockServer server = PenstockServer.start(config)) {
            Sql sql = new Sql(server.url());
            Readers.createUser(sql);
            python.ask("(lone := " + Readers.pyIcebergCatalog(server.url()) + ")");
            dropped = new DroppedTables(python, "lone", sql);
        }

        try (PenstockServer restarted = PenstockServer.start(config)) {
            dropped.assertStillReadable();
        }
    }

    @Test
    void shardsThatDifferAreRefusedByName() {
        createOnBothShards("(id UInt8) ENGINE = MergeTree ORDER BY id", "iceberg = 1");

        run(SECOND, "ALTER TABLE $table ADD COLUMN extra String");
        assertThat(python.errorOf(load)).contains("BadRequestError", "on replica r1 of shard 02 it has other columns");
        run(SECOND, "ALTER TABLE $table MODIFY SETTING iceberg = 0");
        assertThat(python.errorOf(load)).contains("on replica r1 of shard 02 it lacks the setting iceberg = 1");
    }

    @Test
    void aPartOnTheDiskOfAnotherMachineIsRefusedByName() throws IOException {
        createOnBothShards("(id UInt8) ENGINE = MergeTree ORDER BY id", "iceberg = 1");
        run(SECOND, "INSERT INTO $table VALUES (1)");
        Path part = Path.of(cluster.on(SECOND)
                .run("SELECT path FROM system.parts WHERE database || '.' || table = '" + table + "'"));

        Path elsewhere = Files.move(part, directory.resolve("elsewhere"));
        assertThat(python.errorOf(load)).contains("is on the local disk of replica r1 of shard 02", "S3");
        Files.move(elsewhere, part);
        assertThat(rows(load)).isEqualTo("[[1]]");
    }

    @Test
    void basicCredentialsListTheTable() {
        run(FIRST, "CREATE TABLE $table (id UInt8) ENGINE = MergeTree ORDER BY id SETTINGS iceberg = 1");
        String tables = "['.'.join(name) for name in load_catalog('basic', uri='%s/iceberg', auth={'type': 'basic',"
                + " 'basic': {'username': '%s', 'password': '%s'}}).list_tables('default')]";
        URI server = cluster.on(FIRST).url();

        assertThat(python.ask(tables.formatted(server, Readers.USER, Readers.PASSWORD)))
                .map(JsonNode::asText)
                .contains(table);
        assertThat(python.errorOf(tables.formatted(server, Readers.USER, "wrong")))
                .startsWith("UnauthorizedError");
    }
}

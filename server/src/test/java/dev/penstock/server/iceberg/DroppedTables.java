package dev.penstock.server.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.sandbox.S3Sandbox;
import dev.penstock.server.testing.Lake;
import dev.penstock.server.testing.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** On each disk, a table that PyIceberg has loaded, and that was then merged, cut by a TTL and dropped. */
final class DroppedTables {
    private final Repl python;
    private final String unloadedObjects = Lake.newPrefix();
    private final Path unloadedFile;

    /**
     * @param catalog a Python expression
     * @param writer the node that writes and deletes the parts
     */
    DroppedTables(Repl python, String catalog, Sql writer) {
        this.python = python;
        String create =
                "CREATE TABLE dropped ON CLUSTER '{cluster}' (id UInt8, day Date) ENGINE = MergeTree ORDER BY id SETTINGS ";
        String load = catalog + ".load_table('default.dropped')";
        for (TableDisk disk : TableDisk.values()) {
            writer.run(create + disk.settings());
            writer.run("INSERT INTO dropped VALUES (1, '2000-01-01')");
            writer.run("INSERT INTO dropped VALUES (2, '2100-01-01')");
            python.ask("(%s := %s)".formatted(disk, load));

            writer.run("OPTIMIZE TABLE dropped FINAL");
            writer.run("ALTER TABLE dropped MODIFY TTL day + INTERVAL 1 DAY");
            assertThat(python.ask("rows(" + load + ")")).hasToString("[[2,\"2100-01-01\"]]");
            drop(writer);
        }
        assertThat(python.errorOf(load)).startsWith("NoSuchTableError");

        // Two tables that nobody has loaded show when the node has had its turn to delete.
        writer.run(create + "iceberg = 1");
        writer.run("INSERT INTO dropped VALUES (1, '2000-01-01')");
        unloadedFile = Path.of(writer.run("SELECT path FROM system.parts WHERE table = 'dropped'"));
        drop(writer);
        writer.run(create + "iceberg = 1, disk = " + S3Sandbox.disk(unloadedObjects));
        writer.run("INSERT INTO dropped VALUES (1, '2000-01-01')");
        drop(writer);
    }

    private static void drop(Sql writer) {
        writer.run("DROP TABLE dropped ON CLUSTER '{cluster}' SYNC");
    }

    void assertStillReadable() {
        await().atMost(Duration.ofMinutes(3))
                .until(() -> !Files.exists(unloadedFile)
                        && Lake.keys(unloadedObjects).isEmpty());
        assertThat(TableDisk.values())
                .allSatisfy(disk -> assertThat(python.ask("rows(" + disk + ")"))
                        .hasToString("[[1,\"2000-01-01\"],[2,\"2100-01-01\"]]"));
    }
}

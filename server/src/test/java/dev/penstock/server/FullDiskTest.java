package dev.penstock.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.penstock.server.config.ConfigFile;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.testing.Sql;
import dev.penstock.spi.QueryLimits;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Limits on the disk. The full one is a small file system in memory, which only a child process can see. */
@Tag("slow")
class FullDiskTest {
    private static final String SPILLING = "SELECT max(n) FROM (SELECT row_number() OVER (ORDER BY hash) AS n"
            + " FROM (SELECT intHash64(number) AS hash FROM numbers(30000000)))";
    private static final List<String> MOUNT = List.of(
            "unshare",
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            "mount -t tmpfs -o size=64m tmpfs \"$0\" && exec \"$@\"");

    @TempDir
    Path directory;

    @Test
    void spillingEndsAtItsLimit() throws IOException {
        Path file = Files.writeString(
                directory.resolve("penstock.yml"),
                "http_port: 0\ndata_dir: data\nquery_spill_mb: 2\nquery_memory_mb: 64\n");
        try (PenstockServer server = PenstockServer.start(ConfigFile.read(file))) {
            Sql sql = new Sql(server.url());

            assertThat(sql.post(SPILLING).text())
                    .contains(
                            "NOT_ENOUGH_SPACE",
                            "2 MiB",
                            directory.resolve("data/spill").toString(),
                            "query_spill_mb");
            assertThat(sql.run("SELECT sum(number) FROM numbers(4)")).isEqualTo("6");

            sql.run("CREATE TABLE t ENGINE = Memory AS SELECT 1 AS n");
            assertThat(sql.post("ALTER TABLE t ON CLUSTER c DELETE WHERE n IN (" + SPILLING + ")")
                            .text())
                    .contains("query_spill_mb");
        }
    }

    @Test
    void sqlFreesAFullDiskAndTheServerStartsOnIt() throws IOException, InterruptedException {
        Path disk = Files.createDirectory(directory.resolve("disk"));
        assumeTrue(
                Files.exists(Path.of("/usr/bin/unshare")) && runOn(disk, "true") == 0,
                "This needs Linux's user namespaces");

        int exitCode = runOn(
                disk,
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Scenario.class.getName(),
                disk.toString());

        assertThat(exitCode).as(Files.readString(directory.resolve("output"))).isZero();
    }

    private int runOn(Path disk, String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(Stream.of(MOUNT, List.of(disk.toString()), List.of(command))
                        .flatMap(List::stream)
                        .toList())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("output").toFile())
                .start();
        try {
            return process.waitFor(3, TimeUnit.MINUTES) ? process.exitValue() : -1;
        } finally {
            process.destroyForcibly();
        }
    }

    static final class Scenario {
        private Scenario() {}

        public static void main(String[] arguments) throws IOException {
            Path disk = Path.of(arguments[0]);
            assertThat(disk.toFile().getTotalSpace()).isEqualTo(64 << 20);
            ServerConfig config = ServerConfig.defaults()
                    .withHttpPort(0)
                    .withDataDirectory(disk.resolve("data"))
                    .withQueries(new QueryLimits(64 << 20));
            try (PenstockServer server = PenstockServer.start(config)) {
                Sql sql = new Sql(server.url());
                for (String table : List.of("a", "b", "c")) {
                    sql.run(
                            "CREATE TABLE " + table
                                    + " ENGINE = MergeTree PARTITION BY n % 2 ORDER BY tuple() AS SELECT rand64() AS n FROM numbers(500000)");
                }
                assertThat(sql.post(SPILLING).text()).contains("NOT_ENOUGH_SPACE", disk.toString());

                fill(disk);
                assertThat(sql.post("INSERT INTO a VALUES (1)").text()).contains("NOT_ENOUGH_SPACE", disk.toString());
                assertThat(sql.post("SYSTEM FLUSH LOGS").text()).contains("NOT_ENOUGH_SPACE", "system_logs");
                sql.run("ALTER TABLE a DROP PARTITION 0");
                fill(disk);
                sql.run("TRUNCATE TABLE b");
            }
            fill(disk);
            try (PenstockServer server = PenstockServer.start(config)) {
                Sql sql = new Sql(server.url());
                assertThat(sql.run("SELECT min(n % 2), (SELECT count() FROM b), (SELECT count() FROM c) FROM a"))
                        .isEqualTo("1\t0\t500000");
                fill(disk);
                sql.run("DROP TABLE c");
                Files.delete(disk.resolve("filling"));
                await().until(() -> sql.post("INSERT INTO b VALUES (1)").succeeded());
            }
            System.exit(0);
        }

        private static void fill(Path disk) {
            assertThatThrownBy(() -> {
                        try (OutputStream output =
                                new FileOutputStream(disk.resolve("filling").toFile(), true)) {
                            while (true) {
                                output.write(new byte[1 << 16]);
                            }
                        }
                    })
                    .hasMessageContaining("No space left");
        }
    }
}

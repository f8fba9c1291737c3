package dev.penstock.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.ChildProcess;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The zone holds for a whole process, so each server gets its own. */
@Tag("slow")
class ServerTimeZoneTest {
    @TempDir
    Path directory;

    @Test
    void keysAreStoredInTheServersZoneWhichCannotChangeAfterwards() throws IOException {
        Files.writeString(directory.resolve("tokyo.yaml"), "timezone: Asia/Tokyo\nhttp_port: 0\n");
        try (ChildProcess server = ChildProcess.start(directory, "server", "--config", "tokyo.yaml")) {
            Sql sql = new Sql(URI.create(server.awaitOutput("is ready at (\\S+) ")));
            Sql inUtc = sql.with("session_timezone", "UTC");
            sql.run("CREATE TABLE t (at DateTime) ENGINE = MergeTree PARTITION BY toDate(at) ORDER BY at");
            inUtc.run("INSERT INTO t VALUES ('2026-01-01 18:00:00')");

            assertThat(sql.run("SELECT at, _partition_id, timezone() FROM t WHERE toDate(at) = '2026-01-02'"))
                    .isEqualTo("2026-01-02 03:00:00\t20260102\tAsia/Tokyo");
            assertThat(inUtc.run("SELECT at, serverTimezone() FROM t WHERE toDate(at) = '2026-01-01'"))
                    .isEqualTo("2026-01-01 18:00:00\tAsia/Tokyo");
            assertThat(sql.post("SELECT 1").header("X-ClickHouse-Timezone")).isEqualTo("Asia/Tokyo");
            assertThat(inUtc.post("SELECT 1").header("X-ClickHouse-Timezone")).isEqualTo("UTC");
        }

        try (ChildProcess server =
                ChildProcess.start(directory, "server", "--config", "tokyo.yaml", "--timezone", "Europe/Berlin")) {
            assertThat(server.awaitExit()).isNotZero();
            assertThat(server.errors()).contains("stored in the time zone Asia/Tokyo");
        }
    }
}

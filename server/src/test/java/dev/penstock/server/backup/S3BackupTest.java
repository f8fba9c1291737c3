package dev.penstock.server.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.sandbox.S3Sandbox;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Lake;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Backups on S3, and of tables on S3, against SeaweedFS. */
@Tag("slow")
class S3BackupTest {
    private final String name = Fixture.newDatabase();
    private final Sql sql = Fixture.sql().with("database", name);
    private final String prefix = Lake.newPrefix();

    @AfterEach
    void drop() {
        run("DROP DATABASE IF EXISTS $_copy\nDROP NAMED COLLECTION IF EXISTS $\nDROP DATABASE $");
    }

    @Test
    void aChainOnS3IsRestoredAndHoldsNoKeys() throws IOException {
        run("""
        CREATE NAMED COLLECTION $ AS url = '@', access_key_id = 'KEY', secret_access_key = 'SECRET'
        CREATE TABLE t (k UInt8) ENGINE = MergeTree PARTITION BY k ORDER BY k
        INSERT INTO t VALUES (1)
        BACKUP DATABASE $ TO S3('@full/100%25', 'KEY', 'SECRET')
        INSERT INTO t VALUES (2)
        BACKUP DATABASE $ TO S3($, 'second') SETTINGS base_backup = S3('@full/100%25/', 'KEY', 'SECRET')
        INSERT INTO t VALUES (3)
        BACKUP DATABASE $ TO File('$') SETTINGS base_backup = S3($, 'second')""");
        assertThat(Lake.keys(prefix + "second"))
                .filteredOn(key -> key.endsWith(".parquet"))
                .hasSize(1);
        for (String key : Lake.keys(prefix)) {
            try (InputStream object = Lake.bucket().get(key)) {
                assertThat(new String(object.readAllBytes(), UTF_8)).doesNotContain(S3Sandbox.SECRET_KEY);
            }
        }
        assertThat(Fixture.backupDirectory().resolve(name).resolve("inventory.json"))
                .content()
                .contains(prefix)
                .doesNotContain(S3Sandbox.SECRET_KEY);

        assertThat(run("""
        RESTORE DATABASE $ AS $_copy FROM S3('@second', 'KEY', 'SECRET')
        SELECT k FROM $_copy.t ORDER BY k""")).isEqualTo("1\n2");
        run("DROP DATABASE $_copy");
        assertThat(refusal("RESTORE DATABASE $ AS $_copy FROM File('$')")).contains("NO_BASE_BACKUP", "no keys");
        assertThat(run("""
        RESTORE DATABASE $ AS $_copy FROM File('$') SETTINGS base_backup = S3($, 'second')
        SELECT k FROM $_copy.t ORDER BY k""")).isEqualTo("1\n2\n3");

        run("CREATE NAMED COLLECTION $_narrow AS url = '@narrow', access_key_id = 'KEY', secret_access_key = 'SECRET'");
        assertThat(refusal("BACKUP DATABASE $ TO S3($_narrow, 'b') SETTINGS base_backup = S3('@second')"))
                .contains("S3_ERROR");
        run("DROP NAMED COLLECTION $_narrow\nBACKUP DATABASE $ TO S3($, 'third') SETTINGS base_backup = S3('@second')");

        assertThat(refusal("BACKUP DATABASE $ TO S3($, 'second')")).contains("BACKUP_ALREADY_EXISTS");
        assertThat(refusal("BACKUP DATABASE $ TO S3($, 'b.zip')")).contains("as an archive");
        assertThat(refusal("RESTORE DATABASE $ FROM S3($, 'absent')")).contains("BACKUP_NOT_FOUND");
        assertThat(refusal("BACKUP DATABASE $ TO S3('@b', 'KEY', 'hunter2')"))
                .contains("S3_ERROR")
                .doesNotContain("hunter2");
        assertThat(refusal("BACKUP DATABASE $ TO S3('@b')")).contains("S3_ERROR");
        assertThat(refusal("BACKUP DATABASE $ TO S3('@b', 'KEY', 'SECRET') SETTINGS ("))
                .doesNotContain(S3Sandbox.SECRET_KEY);
        assertThat(run("SYSTEM FLUSH LOGS\nSELECT query, exception FROM system.query_log WHERE query LIKE '% $ %S3(%'"))
                .contains("base_backup")
                .doesNotContain(S3Sandbox.SECRET_KEY, "hunter2");
    }

    @Test
    void aRestoredTableSharesNoObjectWithItsOriginal() throws IOException {
        String disk = S3Sandbox.disk(prefix);
        run("""
        CREATE TABLE t (k UInt64, m Map(String, UInt8)) ENGINE = MergeTree ORDER BY k SETTINGS iceberg = 1, disk = %s
        INSERT INTO t VALUES (18446744073709551615, {'a': 1})
        ALTER TABLE t RENAME COLUMN m TO n
        BACKUP DATABASE $ TO File('$')
        RESTORE DATABASE $ AS $_copy FROM File('$')""".formatted(disk));
        List<String> original = Lake.keys(prefix);
        String row = "18446744073709551615\t1";
        assertThat(run("SELECT k, n['a'] FROM $_copy.t")).isEqualTo(row);
        assertThat(Fixture.backupDirectory().resolve(name).resolve("inventory.json"))
                .content()
                .doesNotContain(S3Sandbox.SECRET_KEY);

        run("ALTER TABLE $_copy.t MODIFY SETTING disk = " + disk);
        await().until(() -> run("SELECT disk_name != 'default' FROM system.parts WHERE database = '$_copy'")
                .equals("1"));
        assertThat(Lake.keys(prefix)).hasSize(2).containsAll(original);
        Lake.bucket().delete(original);
        assertThat(run("SYSTEM DROP FILESYSTEM CACHE\nSELECT k, n['a'] FROM $_copy.t"))
                .isEqualTo(row);
    }

    private String refusal(String statement) {
        return sql.post(filled(statement)).text();
    }

    /** Returns the last result. */
    private String run(String statements) {
        return filled(statements).lines().map(sql::run).reduce("", (earlier, later) -> later);
    }

    private String filled(String text) {
        return text.replace("$", name)
                .replace("@", prefix)
                .replace("'KEY'", "'" + S3Sandbox.ACCESS_KEY + "'")
                .replace("'SECRET'", "'" + S3Sandbox.SECRET_KEY + "'");
    }
}

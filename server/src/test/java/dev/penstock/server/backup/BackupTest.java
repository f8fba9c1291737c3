package dev.penstock.server.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.PenstockServer;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a backup holds, and what is refused. */
@Tag("slow")
class BackupTest {
    @TempDir
    Path elsewhere;

    private final String name = Fixture.newDatabase();
    private final String copy = name + "_copy";
    private final Sql sql = Fixture.sql().with("database", name);
    private final String backUp = "BACKUP DATABASE %s TO File('%1$s')".formatted(name);
    private final String restoreCopy = "RESTORE DATABASE %s AS %s FROM Disk('backups', '%1$s')".formatted(name, copy);

    @AfterEach
    void drop() {
        Stream.of(name, copy).forEach(database -> Fixture.sql().run("DROP DATABASE IF EXISTS " + database));
    }

    @Test
    void aProjectionIsRestoredWithItsPart() {
        run("""
        CREATE TABLE t (n UInt32, k UInt8, PROJECTION p (SELECT k, sum(n) GROUP BY k)) ENGINE = ReplicatedMergeTree('/p/{database}', 'r') ORDER BY n
        INSERT INTO t SELECT number, number % 2 FROM numbers(70000)""");
        sql.run(backUp);
        sql.run(restoreCopy);

        Sql restored = sql.with("database", copy);
        assertThat(restored.run("EXPLAIN SELECT sum(n) FROM t WHERE k = 1")).contains("Projection p: 1/1 parts");
        assertThat(restored.run("SELECT sum(n) FROM t WHERE k = 1")).isEqualTo("1225000000");
    }

    @Test
    void documentsAreRestoredWithTheirTypes() {
        run("""
        CREATE TABLE t (doc JSON(a.b UInt8, SKIP REGEXP 'x'), d Dynamic) ENGINE = MergeTree ORDER BY doc.a.b
        CREATE VIEW paths AS SELECT doc.^a, doc.l[].n.:Int64, d FROM t
        INSERT INTO t VALUES ('{"a":{"b":"1"},"l":[{"n":2}]}', [3])""");
        sql.run(backUp);
        sql.run(restoreCopy);

        assertThat(sql.with("database", copy).run("SELECT * FROM paths")).isEqualTo("{\"b\":1}\t[2]\t[3]");
    }

    @Test
    void aCopyHasAllThatTheOriginalHadAndIsIndependentOfIt() {
        run("""
        CREATE TABLE t (k UInt8, v String) ENGINE = ReplicatedReplacingMergeTree('/t/{database}', 'r') PARTITION BY k ORDER BY k
        CREATE TABLE map (k String, v UInt8) ENGINE = KeeperMap('/$') PRIMARY KEY k
        CREATE TABLE spread AS t ENGINE = Distributed(c, $, t)
        CREATE MATERIALIZED VIEW sums ENGINE = SummingMergeTree ORDER BY tuple() AS SELECT toUInt64($.t.k) AS n FROM t
        CREATE DICTIONARY words (k UInt64, v String) PRIMARY KEY k SOURCE(CLICKHOUSE(DB '$' TABLE 'spread')) LAYOUT(HASHED()) LIFETIME(0)
        CREATE VIEW looked AS SELECT dictGet('$.words', 'v', toUInt64(4)), '$.t' FROM numbers(1)
        SYSTEM STOP MERGES t
        INSERT INTO t VALUES (1, 'old'), (2, 'detached')
        INSERT INTO t SETTINGS insert_deduplication_token = 'x' VALUES (1, 'new')
        ALTER TABLE t RENAME COLUMN v TO w
        ALTER TABLE t RENAME COLUMN w TO v
        ALTER TABLE t ADD COLUMN added UInt8 DEFAULT 7
        ALTER TABLE t DETACH PARTITION 2
        INSERT INTO map VALUES ('a.b/c', 1)""");
        assertThat(sql.run(backUp + " FORMAT TSVWithNames")).matches("id\tstatus\n[-0-9a-f]{36}\tBACKUP_CREATED");
        run("INSERT INTO t (k, v) VALUES (3, 'later')\nINSERT INTO map VALUES ('later', 2)");

        assertThat(sql.run(restoreCopy)).endsWith("\tRESTORED");

        Sql restored = sql.with("database", copy);
        restored.run("INSERT INTO t (k, v) SETTINGS insert_deduplication_token = 'x' VALUES (1, 'repeated')");
        restored.run("INSERT INTO spread VALUES (4, 'own')");
        restored.run("ALTER TABLE t ATTACH PARTITION 2");
        assertThat(restored.run("SELECT * FROM t FINAL ORDER BY k")).isEqualTo("1\tnew\t7\n2\tdetached\t7\n4\town\t7");
        assertThat(restored.run("SELECT * FROM map")).isEqualTo("a.b/c\t1");
        assertThat(restored.run("SELECT * FROM looked")).isEqualTo("own\t" + name + ".t");
        // The view's table keeps no tokens, so it takes the repeat too.
        assertThat(restored.run("SELECT sum(n) FROM sums")).isEqualTo("9");
        assertThat(sql.run("SELECT (SELECT sum(n) FROM sums), (SELECT count() FROM map), max(k) FROM t"))
                .isEqualTo("7\t2\t3");
    }

    @Test
    void aViewThatWouldMissRowsOrRepeatThemIsRestoredDetached() {
        String other = Fixture.newDatabase();
        run("""
                CREATE TABLE %1$s.source (k UInt8) ENGINE = Null
                CREATE TABLE t (k UInt8) ENGINE = MergeTree ORDER BY k
                CREATE TABLE topic (k UInt8) ENGINE = Kafka('%2$s', 'copied', 'copied', 'CSV')
                CREATE MATERIALIZED VIEW inward TO t AS SELECT k FROM %1$s.source
                CREATE MATERIALIZED VIEW outward TO topic AS SELECT k FROM t""".formatted(other, Fixture.broker().address()));
        sql.run(backUp);

        sql.run(restoreCopy);

        assertThat(sql.run("SHOW TABLES FROM " + copy)).isEqualTo("t\ntopic");
    }

    @Test
    void secretsAreLeftOutAndARestoredTableNamesThem() throws IOException {
        run("""
        CREATE NAMED COLLECTION $ AS kafka_broker_list = '%s', kafka_format = 'CSV'
        CREATE TABLE a (k UInt8) ENGINE = Kafka('%1$s', '$', '$a', 'CSV') SETTINGS kafka_security_protocol = 'plaintext', kafka_sasl_password = 'hunter2', kafka_ssl_key_password = '', format_avro_schema_registry_url = 'http://me:hunter2@127.0.0.1:1'
        CREATE TABLE b (k UInt8) ENGINE = Kafka($, kafka_topic_list = '$', kafka_group_name = '$b', kafka_security_protocol = 'plaintext', kafka.sasl_oauthbearer_client_secret = 'hunter2', kafka_ssl_key_pem = 'hunter2')
        CREATE TABLE t (k UInt64, password String) ENGINE = MergeTree ORDER BY k
        CREATE VIEW v AS SELECT * FROM (SELECT * FROM t WHERE password = 'kept' SETTINGS format_avro_schema_registry_url = 'http://me:hunter2@127.0.0.1:1')
        CREATE DICTIONARY d (k UInt64, password String) PRIMARY KEY k SOURCE(CLICKHOUSE(PASSWORD 'hunter2' QUERY 'SELECT * FROM $.t WHERE password = ''kept'' SETTINGS format_avro_schema_registry_url = ''http://me:hunter2@127.0.0.1:1'' ')) LAYOUT(HASHED()) LIFETIME(0)
        INSERT INTO t VALUES (1, 'kept'), (2, 'other')""".formatted(Fixture.broker().address()));
        sql.run(backUp);
        sql.run(restoreCopy);
        Sql restored = sql.with("database", copy);

        assertThat(Fixture.backupDirectory().resolve(name).resolve("inventory.json"))
                .content()
                .doesNotContain("hunter2");
        assertThat(restored.run("SELECT k, dictGet('d', 'password', k) FROM v")).isEqualTo("1\tkept");
        String advice = "ALTER TABLE " + copy
                + ".a MODIFY SETTING format_avro_schema_registry_url = '...', kafka_sasl_password = '...'.";
        assertThat(restored.post("SYSTEM START a").text()).contains(advice);
        assertThat(restored.post("INSERT INTO a VALUES (1)").text()).contains(advice);
        await().untilAsserted(() -> assertThat(
                        restored.run(
                                "SELECT last_error FROM system.kafka_consumers_info WHERE database = currentDatabase() AND table = 'b'"))
                .contains("lacks the secret in kafka_sasl_oauthbearer_client_secret and in kafka_ssl_key_pem"));

        restored.run("ALTER TABLE a MODIFY SETTING format_avro_schema_registry_url = 'http://me:new@127.0.0.1:1'");
        restored.run("ALTER TABLE a MODIFY SETTING kafka_sasl_password = 'new'");
        restored.run(
                "ALTER TABLE b MODIFY SETTING kafka_sasl_oauthbearer_client_secret = 'new', kafka_ssl_key_pem = 'new'");
        restored.run("SYSTEM START a");
        restored.run("SYSTEM START b");
        drop();
        Fixture.sql().run("DROP NAMED COLLECTION " + name);
    }

    @Test
    void aDictionaryDoesNotLoadWithoutItsUser() {
        run("""
        CREATE USER $
        GRANT SELECT ON *.* TO $
        CREATE TABLE t (k UInt64, v String) ENGINE = MergeTree ORDER BY k
        INSERT INTO t VALUES (1, 'one')
        CREATE DICTIONARY d (k UInt64, v String) PRIMARY KEY k SOURCE(CLICKHOUSE(USER '$' TABLE 't')) LAYOUT(HASHED()) LIFETIME(0)""");
        sql.run(backUp);
        run("DROP DICTIONARY d\nDROP USER $");
        sql.run(restoreCopy);
        String lookUp = "SELECT dictGet('%s.d', 'v', 1)".formatted(copy);
        assertThat(sql.post(lookUp).text()).contains("UNKNOWN_USER", name);

        run("CREATE USER $\nGRANT SELECT ON *.* TO $\nSYSTEM RELOAD DICTIONARY $_copy.d");
        assertThat(sql.run(lookUp)).isEqualTo("one");
        run("DROP DATABASE $_copy\nDROP USER $");
    }

    @Test
    void anIncrementalBackupStoresOnlyNewPartsAndNeedsItsOwnBases() throws IOException {
        run("""
        CREATE TABLE t (k UInt8) ENGINE = MergeTree PARTITION BY k ORDER BY k
        INSERT INTO t VALUES (1), (2)
        BACKUP DATABASE $ TO File('$')
        INSERT INTO t VALUES (3)
        BACKUP DATABASE $ TO File('$-2') SETTINGS base_backup = File('$')
        ALTER TABLE t DROP PARTITION 2
        INSERT INTO t VALUES (4)
        BACKUP DATABASE $ TO File('$-3') SETTINGS base_backup = Disk('backups', '$-2')""");
        Path backups = Fixture.backupDirectory();
        assertThat(backups.resolve(name + "-3").toFile().list()).hasSize(3);
        String restore = "RESTORE DATABASE $ AS $_copy FROM File('$-3')".replace("$", name);

        Files.move(backups.resolve(name), backups.resolve(name + "-aside"));
        assertThat(sql.post(restore).text()).contains("NO_BASE_BACKUP", "'" + name + "' does not exist");
        assertThat(sql.post("BACKUP DATABASE $ TO File('$-4') SETTINGS base_backup = File('$-3')".replace("$", name))
                        .text())
                .contains("NO_BASE_BACKUP");
        sql.run(backUp);
        assertThat(sql.post(restore).text()).contains("WRONG_BASE_BACKUP");
        assertThat(sql.run("EXISTS DATABASE " + copy)).isEqualTo("0");

        run("RESTORE DATABASE $ AS $_copy FROM File('$-2') SETTINGS base_backup = File('$-aside')");
        assertThat(sql.run("SELECT k FROM " + copy + ".t ORDER BY k")).isEqualTo("1\n2\n3");
        run("DROP DATABASE $_copy");
        Files.move(backups.resolve(name), backups.resolve(name + "-other"));
        Files.move(backups.resolve(name + "-aside"), backups.resolve(name));
        sql.run(restore);
        assertThat(sql.run("SELECT k FROM " + copy + ".t ORDER BY k")).isEqualTo("1\n3\n4");
    }

    @Test
    void aDamagedOrUnfinishedBackupIsRefusedAndLeavesNothing() throws IOException {
        run("CREATE TABLE t (k UInt8) ENGINE = MergeTree PARTITION BY k ORDER BY k\nINSERT INTO t VALUES (1), (2)");
        sql.run(backUp);
        Path directory = Fixture.backupDirectory().resolve(name);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory)))
                .isEqualTo("rwx------");

        try (PenstockServer server = PenstockServer.start(ServerConfig.defaults()
                        .withHttpPort(0)
                        .withDataDirectory(elsewhere)
                        .withBackupDirectory(Fixture.backupDirectory()));
                Stream<Path> listed = Files.list(directory)) {
            Sql fresh = new Sql(server.url());
            List<Path> files = listed.toList();
            assertThat(files).hasSize(4);
            for (Path file : files) {
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                        .isEqualTo("rw-------");
                byte[] whole = Files.readAllBytes(file);
                byte[] flipped = whole.clone();
                flipped[whole.length - 4] ^= 1;
                for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, whole.length / 2), new byte[0])) {
                    Files.write(file, damaged);
                    assertThat(fresh.post(restoreCopy).text()).contains("BACKUP_DAMAGED");
                }
                Files.delete(file);
                assertThat(fresh.post(restoreCopy).text())
                        .contains("BACKUP_DAMAGED", file.getFileName() + " is missing");
                Files.write(file, whole);
            }
            assertThat(fresh.run("EXISTS DATABASE " + copy)).isEqualTo("0");
            assertThat(elsewhere.resolve("parts")).isEmptyDirectory();

            fresh.run(restoreCopy);
            assertThat(fresh.run("SELECT sum(k) FROM " + copy + ".t")).isEqualTo("3");
            Files.writeString(directory.resolve("manifest.json"), "{\"format\": 3}");
            assertThat(fresh.post(restoreCopy).text()).contains("BACKUP_VERSION_NOT_SUPPORTED");
        }
    }

    @Test
    void aDamagedPartIsNotBackedUp() throws IOException {
        run("CREATE TABLE t (k UInt8) ENGINE = MergeTree ORDER BY k\nINSERT INTO t VALUES (1)");
        Path part = Path.of(sql.run("SELECT path FROM system.parts WHERE database = currentDatabase()"));
        Files.write(part, new byte[(int) Files.size(part)]);

        assertThat(sql.post(backUp).text()).contains("CORRUPTED_DATA", "no backup was made");
        assertThat(Fixture.backupDirectory().resolve(name)).doesNotExist();
    }

    @Test
    void whatCannotBeDoneIsRefusedByName() {
        run("CREATE TABLE t (k UInt8) ENGINE = MergeTree ORDER BY k");
        sql.run(backUp);
        """
    BACKUP DATABASE $ TO File('$') | BACKUP_ALREADY_EXISTS
    BACKUP DATABASE $ TO File('../$') | cannot name a backup
    BACKUP DATABASE $ TO File('..') | cannot name a backup
    BACKUP DATABASE $ TO File('/$') | cannot name a backup
    BACKUP DATABASE $ TO File('') | cannot name a backup
    BACKUP DATABASE $ TO File('a.zip') | as an archive
    BACKUP DATABASE $ TO Disk('other', 'a') | The only disk
    BACKUP DATABASE $ TO AzureBlobStorage('a') | backup engine AzureBlobStorage
    BACKUP DATABASE $ TO S3('a') | A URL of S3
    BACKUP DATABASE $ TO S3('http://127.0.0.1:1/bucket/a', NOSIGN, CSV) | takes no format
    BACKUP DATABASE $ TO S3('http://127.0.0.1:1/bucket/a/../b', region = 'eu-west-1') | between its slashes
    BACKUP DATABASE $ TO File('a') ASYNC | with ASYNC
    BACKUP DATABASE $ TO File('a') SETTINGS password = 'p' | setting password
    BACKUP DATABASE $ TO File('a') SETTINGS base_backup = File('absent') | BACKUP_NOT_FOUND
    RESTORE DATABASE $ FROM File('$') SETTINGS shard_num_in_backup = 2 | is from 1 to 1
    BACKUP DATABASE $ EXCEPT TABLES t TO File('a') | with EXCEPT
    BACKUP DATABASE system TO File('a') | DATABASE_ACCESS_DENIED
    BACKUP TABLE t TO File('a') | BACKUP TABLE
    RESTORE DATABASE $ EXCEPT TABLES absent FROM File('$') | has no table absent
    RESTORE DATABASE $ EXCEPT TABLES other.t FROM File('$') | is not in the database
    RESTORE ALL FROM File('$') | RESTORE ALL
    RESTORE DATABASE $ FROM File('$') | already exists
    RESTORE DATABASE other FROM File('$') | holds the database
    RESTORE DATABASE $ FROM File('absent') | BACKUP_NOT_FOUND""".replace("$", name).lines().map(line -> line.split(" \\| ", -1)).forEach(
                pair -> assertThat(sql.post(pair[0]).text()).as(pair[0]).contains(pair[1]));
        assertThat(sql.with("readonly", "1").post(backUp).text()).contains("READONLY");
    }

    private void run(String statements) {
        statements.replace("$", name).lines().forEach(sql::run);
    }
}

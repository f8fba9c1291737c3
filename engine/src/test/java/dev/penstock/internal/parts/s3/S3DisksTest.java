package dev.penstock.internal.parts.s3;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Stopwatch;
import dev.penstock.internal.EngineOptions;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.testing.TestEngine;
import dev.penstock.spi.s3.MemoryObjectStores;
import dev.penstock.spi.s3.ObjectStores;
import dev.penstock.spi.s3.S3Access;
import dev.penstock.spi.s3.S3Disk;
import dev.penstock.spi.s3.S3Url;
import dev.penstock.spi.s3.StorageOptions;
import dev.penstock.spi.s3.StoragePolicy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The SQL of disks, on a bucket in memory. */
@Tag("slow")
class S3DisksTest {
    private static final String OWN_DISK =
            "disk(type = s3, endpoint = 'http://s3.invalid/bucket/own/', access_key_id = 'AKID7', secret_access_key = 'hunter2')";
    private static final String STRUCTURE = " (n UInt32, day Date) ENGINE = MergeTree PARTITION BY day ORDER BY n ";

    private static final MemoryObjectStores BUCKET = new MemoryObjectStores();
    private static final List<S3Access.Credentials> CREDENTIALS = new CopyOnWriteArrayList<>();

    private static TestEngine engine;

    @BeforeAll
    static void start(@TempDir Path directory) {
        S3Disk disk = S3Disk.of(
                "s3",
                Map.of(
                        "type",
                        "s3",
                        "endpoint",
                        "http://s3.invalid/bucket/config/",
                        "use_environment_credentials",
                        "true"));
        StoragePolicy tiered = new StoragePolicy(
                "tiered",
                List.of(
                        new StoragePolicy.Volume("hot", List.of("default"), 20_000),
                        new StoragePolicy.Volume("cold", List.of("s3"), 0)));
        ObjectStores stores = (url, access) -> {
            CREDENTIALS.add(access.credentials());
            return BUCKET.open(url, access);
        };
        engine = new TestEngine(EngineOptions.lone(directory.resolve("data"), 1L << 30)
                .withBackupDirectory(Optional.of(directory.resolve("backups")))
                .withStorage(new StorageOptions(stores, Map.of("s3", disk), Map.of("tiered", tiered))));
    }

    @AfterAll
    static void stop() {
        engine.close();
    }

    @Test
    void newPartsAreReadAndMergedWithoutARequest() {
        long before = gets();
        engine.run(
                "CREATE TABLE fresh" + STRUCTURE + "SETTINGS disk = 's3'",
                "INSERT INTO fresh VALUES (1, 1)",
                "INSERT INTO fresh VALUES (2, 1)",
                "OPTIMIZE TABLE fresh FINAL",
                "ALTER TABLE fresh DELETE WHERE n = 1");

        assertThat(engine.run("SELECT sum(n) FROM fresh")).isEqualTo("2");
        assertThat(gets()).isEqualTo(before);
        assertThat(engine.run("SELECT disk_name, path FROM system.parts WHERE table = 'fresh'"))
                .startsWith("s3\thttp://s3.invalid/bucket/config/");
        assertThat(engine.run("SYSTEM DROP FILESYSTEM CACHE", "SELECT sum(n) FROM fresh"))
                .isEqualTo("2");
        assertThat(gets()).isGreaterThan(before);
    }

    @Test
    void aLimitFetchesOnlyTheFirstPartsRows() {
        engine.run(
                "CREATE TABLE daily (n UInt64, day Date) ENGINE = MergeTree PARTITION BY day ORDER BY tuple() SETTINGS disk = 's3'",
                "INSERT INTO daily SELECT intHash64(number), intDiv(number, 50000) FROM numbers(500000)",
                "SYSTEM DROP FILESYSTEM CACHE");
        String fetched = "SELECT fetched_bytes FROM system.filesystem_cache_settings";
        long before = Long.parseLong(engine.run(fetched));

        assertThat(engine.run("SELECT n + 1 FROM daily LIMIT 49999, 3").lines())
                .hasSize(3)
                .doesNotHaveDuplicates();

        assertThat(Long.parseLong(engine.run(fetched)) - before).isLessThan(2_000_000);
        assertThat(engine.run("SELECT count(), uniqExact(n) FROM (SELECT n FROM daily LIMIT 120000)"))
                .isEqualTo("120000\t120000");
        assertThat(engine.run("SELECT n FROM daily LIMIT 0")).isEmpty();
    }

    private static long gets() {
        return BUCKET.events().getOrDefault("S3GetObject", 0L);
    }

    @Test
    void aTtlMovesOldPartsAndTheirSuccessorsStayThere() throws InterruptedException {
        engine.run(
                "CREATE TABLE aging" + STRUCTURE + "TTL day + 30 TO VOLUME 'cold' SETTINGS storage_policy = 'tiered'",
                "SYSTEM STOP MOVES aging",
                "INSERT INTO aging VALUES (1, '2001-01-01'), (2, '2001-01-01'), (3, '2100-01-01')");
        String names = engine.run("SELECT name FROM system.parts WHERE table = 'aging' ORDER BY name");
        assertThat(disksOf("aging")).isEqualTo("default\ndefault");

        engine.run("SYSTEM START MOVES aging");
        awaitDisks("aging", "s3\ndefault");

        assertThat(engine.run("SELECT name FROM system.parts WHERE table = 'aging' ORDER BY name"))
                .isEqualTo(names);
        engine.run("SYSTEM STOP MOVES aging", "ALTER TABLE aging DELETE WHERE n = 1", "OPTIMIZE TABLE aging FINAL");
        assertThat(disksOf("aging")).isEqualTo("s3\ndefault");
        assertThat(engine.run("SELECT sum(n) FROM aging")).isEqualTo("5");
    }

    @Test
    void partsMoveByHandAndByTheirSize() {
        engine.run(
                "CREATE TABLE moved" + STRUCTURE + "SETTINGS storage_policy = 'tiered'",
                "INSERT INTO moved VALUES (1, 1)",
                "INSERT INTO moved SELECT cityHash64(number), 2 FROM numbers(20000)");
        String checksum = engine.run("SELECT sum(n) FROM moved");
        assertThat(disksOf("moved")).isEqualTo("default\ns3");

        engine.run(
                "ALTER TABLE moved MOVE PART '19700102_1_1_0' TO VOLUME 'cold'",
                "ALTER TABLE moved MOVE PARTITION '1970-01-03' TO DISK 'default'");

        assertThat(disksOf("moved")).isEqualTo("s3\ndefault");
        assertThat(engine.run("SYSTEM DROP FILESYSTEM CACHE", "SELECT sum(n) FROM moved"))
                .isEqualTo(checksum);
        assertRefused("ALTER TABLE moved MOVE PARTITION '1970-01-02' TO DISK 's3'", "already on disk 's3'");
        assertRefused("ALTER TABLE moved MOVE PARTITION '1970-01-02' TO VOLUME 'warm'", "has no volume 'warm'");
        assertRefused("ALTER TABLE moved MODIFY SETTING storage_policy = 'default'", "must keep its disk 's3'");
    }

    @Test
    void partitionsPassBetweenTablesOnDifferentDisks() {
        engine.run(
                "CREATE TABLE here" + STRUCTURE,
                "CREATE TABLE there" + STRUCTURE + "SETTINGS disk = " + OWN_DISK,
                "INSERT INTO here VALUES (1, 1), (2, 2)",
                "ALTER TABLE there ATTACH PARTITION '1970-01-02' FROM here",
                "ALTER TABLE here MOVE PARTITION '1970-01-03' TO TABLE there",
                "ALTER TABLE there DETACH PARTITION '1970-01-03'",
                "ALTER TABLE there ATTACH PARTITION '1970-01-03'",
                "SYSTEM DROP FILESYSTEM CACHE",
                "ALTER TABLE here REPLACE PARTITION '1970-01-03' FROM there");

        assertThat(engine.run("SELECT (SELECT sum(n) FROM here), (SELECT sum(n) FROM there)"))
                .isEqualTo("3\t3");
        assertThat(disksOf("here")).isEqualTo("default\ndefault");
        assertThat(disksOf("there")).doesNotContain("default");
    }

    @Test
    void aViewIsPopulatedAndRebuiltOnS3() {
        engine.run(
                "CREATE TABLE origin" + STRUCTURE + "SETTINGS disk = 's3'",
                "INSERT INTO origin VALUES (1, 1), (2, 2)",
                "CREATE TABLE doubled (n UInt64) ENGINE = MergeTree ORDER BY n SETTINGS disk = 's3'",
                "CREATE MATERIALIZED VIEW doubling TO doubled POPULATE AS SELECT 2 * n AS n FROM origin",
                "SYSTEM DROP FILESYSTEM CACHE");
        assertThat(engine.run("SELECT sum(n) FROM doubled")).isEqualTo("6");

        engine.run("ALTER TABLE doubling MODIFY QUERY SELECT 3 * n AS n FROM origin", "SYSTEM REBUILD TABLE doubled");

        assertThat(engine.run("SYSTEM DROP FILESYSTEM CACHE", "SELECT sum(n) FROM doubled"))
                .isEqualTo("9");
        assertThat(disksOf("doubled")).doesNotContain("default");
    }

    @Test
    void aRestoredTableMovesToItsDiskOnceItHasItsKeys() throws InterruptedException {
        engine.run(
                "CREATE DATABASE saved",
                "CREATE TABLE saved.original" + STRUCTURE + "SETTINGS disk = "
                        + OWN_DISK.replace(")", ", name = 'mine')"),
                "INSERT INTO saved.original VALUES (7, 1)",
                "BACKUP DATABASE saved TO Disk('backups', 'one')",
                "RESTORE DATABASE saved AS restored FROM Disk('backups', 'one')",
                "RENAME TABLE restored.original TO restored.copy");
        assertThat(disksOf("copy")).isEqualTo("default");

        engine.run("ALTER TABLE restored.copy MODIFY SETTING disk = " + OWN_DISK.replace(")", ", name = 'mine')"));
        awaitDisks("copy", "mine");

        assertThat(engine.run("SELECT uniqExact(path) FROM system.parts WHERE disk_name = 'mine'"))
                .isEqualTo("2");
        assertThat(engine.run("SYSTEM DROP FILESYSTEM CACHE", "SELECT n FROM restored.copy"))
                .isEqualTo("7");
    }

    @Test
    void partsAreRestoredStraightToTheConfigsDisksAsObjectsOfTheirOwn() {
        engine.run(
                "CREATE DATABASE kept",
                "CREATE TABLE kept.spread" + STRUCTURE + "SETTINGS storage_policy = 'tiered'",
                "INSERT INTO kept.spread VALUES (1, 1), (2, 2), (4, 3)",
                "ALTER TABLE kept.spread MOVE PARTITION '1970-01-03' TO DISK 's3'",
                "ALTER TABLE kept.spread MOVE PARTITION '1970-01-04' TO DISK 's3'",
                "ALTER TABLE kept.spread DETACH PARTITION '1970-01-04'",
                "SYSTEM DROP FILESYSTEM CACHE",
                "BACKUP DATABASE kept TO File('kept')",
                "RESTORE DATABASE kept AS again FROM File('kept')",
                "RENAME TABLE again.spread TO again.returned",
                "ALTER TABLE again.returned ATTACH PARTITION '1970-01-04'");

        assertThat(disksOf("returned")).isEqualTo("default\ns3\ns3");
        assertThat(engine.run("SELECT count(), uniqExact(path) FROM system.parts WHERE database IN ('kept', 'again')"))
                .isEqualTo("5\t5");
        assertThat(engine.run("DROP DATABASE kept", "SELECT sum(n) FROM again.returned"))
                .isEqualTo("7");
    }

    @Test
    void keysAreNeverShownAndCanBeChanged() {
        engine.run(
                "CREATE TABLE keyed" + STRUCTURE + "SETTINGS disk = " + OWN_DISK,
                "CREATE MATERIALIZED VIEW keyed_view ENGINE = MergeTree ORDER BY n SETTINGS disk = " + OWN_DISK
                        + " AS SELECT n FROM keyed",
                "INSERT INTO keyed VALUES (1, 1)",
                "ALTER TABLE keyed MODIFY SETTING disk = " + OWN_DISK.replace("hunter2", "hunter3"));

        assertThat(engine.run("SYSTEM DROP FILESYSTEM CACHE", "SELECT n FROM keyed"))
                .isEqualTo("1");
        assertThat(CREDENTIALS).contains(new S3Access.Keys("AKID7", "hunter3", Optional.empty()));
        assertThat(engine.run("SHOW CREATE TABLE keyed FORMAT TSVRaw"))
                .contains(OWN_DISK.replace("hunter2", "[HIDDEN]").replace("AKID7", "[HIDDEN]"));
        for (String table : List.of("tables", "disks", "storage_policies", "parts")) {
            assertThat(engine.run("SELECT * FROM system." + table)).isNotEmpty().doesNotContain("hunter", "AKID7");
        }
        assertThat(SecretMasking.hideIn("CREATE TABLE t SETTINGS disk = " + OWN_DISK))
                .doesNotContain("hunter", "AKID7");
        assertRefused(
                "ALTER TABLE keyed MODIFY SETTING disk = " + OWN_DISK.replace("own/", "other/"), "must keep its disk");
    }

    @Test
    void aDiskWithoutKeysIsUnsignedEvenInABucketOfTheConfig() {
        engine.run("CREATE TABLE unsigned" + STRUCTURE
                + "SETTINGS disk = disk(type = s3, endpoint = 'http://s3.invalid/bucket/config/')");

        assertThat(CREDENTIALS).contains(new S3Access.Anonymous());
    }

    @Test
    void aDiskOfOnesOwnNeedsTheRightToCallOut() {
        engine.run(
                "CREATE DATABASE shop",
                "CREATE TABLE shop.model" + STRUCTURE + "SETTINGS disk = " + OWN_DISK,
                "CREATE USER clerk IDENTIFIED BY 'x'",
                "GRANT CREATE TABLE, ALTER SETTINGS, SHOW ON shop.* TO clerk");
        TestEngine.UserSession clerk = engine.signIn("clerk");
        String toOwnDisk = "ALTER TABLE shop.plain MODIFY SETTING disk = " + OWN_DISK;
        clerk.run("CREATE TABLE shop.configured" + STRUCTURE + "SETTINGS disk = 's3'");
        clerk.run("CREATE TABLE shop.plain" + STRUCTURE);

        for (String statement : List.of(
                "CREATE TABLE shop.t" + STRUCTURE + "SETTINGS disk = " + OWN_DISK,
                "CREATE TABLE shop.t AS shop.model",
                toOwnDisk)) {
            assertThatThrownBy(() -> clerk.run(statement)).hasMessageContaining("READ ON S3");
        }
        engine.run("GRANT READ, WRITE ON S3 TO clerk");

        clerk.run("CREATE TABLE shop.t" + STRUCTURE + "SETTINGS disk = " + OWN_DISK);
        assertThatThrownBy(() -> clerk.run(toOwnDisk)).hasMessageContaining("SELECT");
    }

    @Test
    void aMissingObjectFailsTheQueryWithTheWayOut() {
        engine.run(
                "CREATE TABLE holed" + STRUCTURE + "SETTINGS disk = 's3'", "INSERT INTO holed VALUES (1, 1), (2, 2)");
        S3Url url = S3Url.parse(
                engine.run("SELECT path FROM system.parts WHERE table = 'holed' AND partition = '1970-01-02'"));
        BUCKET.open(url, S3Access.of(new S3Access.Anonymous())).delete(List.of(url.key()));
        engine.run("SYSTEM DROP FILESYSTEM CACHE");

        assertRefused("SELECT sum(n) FROM holed", "ALTER TABLE default.holed DROP PART '19700102_1_1_0'");
        assertThat(engine.run("ALTER TABLE holed DROP PART '19700102_1_1_0'", "SELECT sum(n) FROM holed"))
                .isEqualTo("2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            disk = 's4' | There is no disk 's4'
            storage_policy = 'tierd' | Maybe you meant tiered
            disk = 's3', storage_policy = 'tiered' | either disk or storage_policy
            disk = disk(type = local, endpoint = '/') | only with type = s3
            disk = disk(type = cache, disk = disk(type = s3, secret_access_key = 'hunter2')) | A disk inside a disk
            disk = disk(type = s3, endpoint = 'http://s3.invalid/bucket/a') | a slash at its end
            disk = disk(type = s3, endpoint = 'http://s3.invalid/bucket/../a/') | a slash at its end
            disk = disk(type = s3, endpoint = 'http://me:hunter2@s3.invalid/bucket/') | no user or password
            disk = disk(type = s3, endpoint = 'http://s3.invalid/bucket/', secret_access_key = 'hunter2') | access_key_id with secret_access_key
            disk = disk(type = s3, endpoint = 'http://s3.invalid/bucket/', secret_acess_key = 'hunter2') | no parameter secret_acess_key
            disk = disk(type = s3, endpoint = 'http://s3.invalid/bucket/', use_environment_credentials = 1) | only the disks of its config
            disk = disk(type = s3, endpoint = 'http://s3.invalid/bucket/', name = 's3') | cannot name this disk
            disk = disk(type = s3, access_key_id = '[HIDDEN]', secret_access_key = '[HIDDEN]') | Give the real ones
            disk = disk(type = s3, secret_access_key = 'hunter2' endpoint) | Syntax error
            """)
    void aWrongDiskIsRefused(String settings, String message) {
        assertRefused("CREATE TABLE wrong" + STRUCTURE + "SETTINGS " + settings, message);
    }

    private static void assertRefused(String statement, String message) {
        assertThatThrownBy(() -> engine.run(statement))
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter");
    }

    private static String disksOf(String table) {
        return engine.run("SELECT disk_name FROM system.parts WHERE table = '" + table + "' ORDER BY name");
    }

    private static void awaitDisks(String table, String expected) throws InterruptedException {
        Stopwatch watch = Stopwatch.createStarted();
        while (!disksOf(table).equals(expected) && watch.elapsed(SECONDS) < 60) {
            Thread.sleep(50);
        }
        assertThat(disksOf(table)).isEqualTo(expected);
    }
}

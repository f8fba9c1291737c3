package dev.penstock.internal.command.access;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import dev.penstock.PenstockException;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.AccessChange;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tries every kind of statement, every table function and every system table as a user with no rights and as one with
 * all rights on one table. The kinds come from the code, so a new one fails here until it has a row.
 */
@Tag("slow")
class AccessRulesTest {
    /** In the name, or among the values, of everything that neither user may see. */
    private static final String MARK = "covert";

    /** A statement, and the grants that it needs, each of which is necessary. It works on the table d.t, if on any. */
    private static final String STATEMENTS = """
            SELECT 1 |
            SELECT v FROM d.t | SELECT(v) ON d.t
            EXPLAIN SELECT v FROM d.t | SELECT(v) ON d.t
            EXPLAIN SYNTAX SELECT v FROM d.t | SELECT(v) ON d.t
            SHOW DATABASES |
            SHOW TABLES FROM d |
            SHOW DICTIONARIES FROM d |
            SHOW TEMPORARY TABLES |
            SHOW COLUMNS FROM d.t | SHOW TABLES ON d.t
            SHOW CREATE DATABASE covert_db | SHOW DATABASES ON covert_db.*
            SHOW CREATE TABLE d.t | SHOW COLUMNS ON d.t
            DESCRIBE d.t | SHOW COLUMNS ON d.t
            DESCRIBE (SELECT v FROM d.t) | SELECT(v) ON d.t
            EXISTS DATABASE covert_db | SHOW DATABASES ON covert_db.*
            EXISTS d.t | SHOW TABLES ON d.t
            USE covert_db | SHOW DATABASES ON covert_db.*
            SET max_threads = 1 |
            SET format_avro_schema_registry_url = 'http://127.0.0.1:1' | READ ON URL
            SET ROLE NONE |
            SHOW GRANTS |
            SHOW GRANTS FOR ALL |
            SHOW CREATE USER covert_user | SHOW USERS ON *.*
            SHOW ACCESS |
            CHECK GRANT SELECT ON d.t |
            KILL QUERY WHERE query_id = 'none' |
            INSERT INTO d.t (id) VALUES (2) | INSERT(id) ON d.t
            INSERT INTO d.t (id) SELECT id FROM d.t | INSERT(id) ON d.t; SELECT(id) ON d.t
            CREATE DATABASE fresh | CREATE DATABASE ON fresh.*
            DROP DATABASE IF EXISTS gone | DROP DATABASE ON gone.*; DROP TABLE ON gone.*
            CREATE TABLE d.a (n UInt8) ENGINE = Memory | CREATE TABLE ON d.a
            CREATE TABLE d.b ENGINE = Memory AS d.t | CREATE TABLE ON d.b; SHOW COLUMNS ON d.t
            CREATE TABLE d.c ENGINE = Memory AS SELECT v FROM d.t | CREATE TABLE ON d.c; INSERT ON d.c; SELECT(v) ON d.t
            CREATE TABLE d.e ON CLUSTER default (n UInt8) ENGINE = Memory | CREATE TABLE ON d.e; CLUSTER ON *.*
            CREATE TABLE d.k (n UInt8) ENGINE = Kafka('127.0.0.1:1', 'a', 'b', 'CSV') | CREATE TABLE ON d.k; READ ON KAFKA; WRITE ON KAFKA
            CREATE TABLE d.l (n UInt8) ENGINE = Kafka(covert_collection) | CREATE TABLE ON d.l; TABLE ENGINE ON Kafka; NAMED COLLECTION ON covert_collection
            CREATE TABLE d.m (n UInt8) ENGINE = Kafka('127.0.0.1:1', 'a', 'c', 'AvroConfluent') SETTINGS format_avro_schema_registry_url = 'http://127.0.0.1:1' | CREATE TABLE ON d.m; KAFKA ON *.*; READ ON URL
            CREATE TABLE d.f (n UInt8) ENGINE = Memory PARALLEL WITH CREATE VIEW d.g AS SELECT v FROM d.t | CREATE TABLE ON d.f; CREATE VIEW ON d.g; SELECT(v) ON d.t
            CREATE TEMPORARY TABLE scratch (n UInt8) | CREATE TEMPORARY TABLE ON *.*
            CREATE VIEW d.v AS SELECT v FROM d.t | CREATE VIEW ON d.v; SELECT(v) ON d.t
            CREATE VIEW d.w DEFINER = covert_user AS SELECT 1 | CREATE VIEW ON d.w; SET DEFINER ON covert_user
            CREATE VIEW d.x SQL SECURITY NONE AS SELECT 1 | CREATE VIEW ON d.x; ALLOW SQL SECURITY NONE ON *.*
            CREATE DICTIONARY d.y (id UInt64, v String) PRIMARY KEY id SOURCE(HTTP(URL 'http://127.0.0.1:1' FORMAT CSV)) LAYOUT(HASHED()) LIFETIME(0) | CREATE DICTIONARY ON d.y; READ ON URL
            CREATE DICTIONARY d.z (id UInt64, v String) PRIMARY KEY id SOURCE(FILE(PATH 'a.csv' FORMAT CSV)) LAYOUT(HASHED()) LIFETIME(0) | CREATE DICTIONARY ON d.z; READ ON FILE
            CREATE FUNCTION twice AS x -> 2 * x | CREATE FUNCTION ON *.*
            DROP FUNCTION IF EXISTS twice | DROP FUNCTION ON *.*
            CREATE NAMED COLLECTION c AS kafka_format = 'CSV' | CREATE NAMED COLLECTION ON c
            ALTER NAMED COLLECTION c SET kafka_format = 'TSV' | ALTER NAMED COLLECTION ON c; READ ON KAFKA
            DROP NAMED COLLECTION c | DROP NAMED COLLECTION ON c
            RENAME TABLE IF EXISTS d.gone TO d.moved | SELECT ON d.gone; DROP TABLE ON d.gone; CREATE TABLE ON d.moved; INSERT ON d.moved
            ATTACH TABLE IF NOT EXISTS d.t | CREATE TABLE ON d.t
            OPTIMIZE TABLE d.t | OPTIMIZE ON d.t
            BACKUP DATABASE d TO File('b') | BACKUP ON d.*
            BACKUP DATABASE d TO S3('http://127.0.0.1:1/bucket/b', 'k', 's') | BACKUP ON d.*; SELECT ON d.*; WRITE ON S3
            BACKUP DATABASE d TO S3('http://127.0.0.1:1/bucket/b') SETTINGS base_backup = S3('http://127.0.0.1:1/bucket/a') | BACKUP ON d.*; SELECT ON d.*; WRITE ON S3; READ ON S3
            RESTORE DATABASE d AS e FROM File('b') | ALL ON *.*
            SYSTEM REBUILD TABLE d.t | ALL ON *.*
            SYSTEM STOP MOVES d.t | SYSTEM MOVES ON d.t
            SYSTEM STOP MERGES d.t | SYSTEM MERGES ON d.t
            SYSTEM START TTL MERGES | SYSTEM TTL MERGES ON *.*
            SYSTEM RELOAD DICTIONARIES | SYSTEM RELOAD DICTIONARY ON *.*
            SYSTEM DROP FORMAT SCHEMA CACHE | SYSTEM DROP FORMAT SCHEMA CACHE ON *.*
            SYSTEM DROP FILESYSTEM CACHE | SYSTEM DROP FILESYSTEM CACHE ON *.*
            SYSTEM DROP MARK CACHE |
            SYSTEM FLUSH LOGS | SYSTEM FLUSH LOGS ON *.*
            SYSTEM STOP d.t | SYSTEM STREAMING ENGINES ON d.t
            SYSTEM START VIEWS | SYSTEM VIEWS ON *.*
            SYSTEM REFRESH VIEW d.t | SYSTEM VIEWS ON d.t
            SYSTEM SYNC KAFKA d.t | SYSTEM STREAMING ENGINES ON d.t
            SYSTEM SEEK KAFKA d.t TO EARLIEST | SYSTEM STREAMING ENGINES ON d.t
            SYSTEM SKIP KAFKA d.t | SYSTEM STREAMING ENGINES ON d.t
            SYSTEM DISCARD DEAD LETTERS WHERE 0 | ALTER DELETE ON system.dead_letter_queue; SELECT ON *.*
            SYSTEM RESEND OUTBOX 'none' | SYSTEM STREAMING ENGINES ON *.*
            SYSTEM REPLAY DEAD LETTERS d.t | SYSTEM STREAMING ENGINES ON d.t
            SYSTEM SYNC REPLICA d.t | SYSTEM SYNC REPLICA ON d.t
            SYSTEM DROP REPLICA 'r' FROM TABLE d.t | SYSTEM DROP REPLICA ON d.t
            CREATE USER u | CREATE USER ON u
            ALTER USER u HOST LOCAL | ALTER USER ON u
            CREATE ROLE OR REPLACE r | CREATE ROLE ON r; DROP ROLE ON r
            GRANT r TO u | ROLE ADMIN ON *.*
            GRANT INSERT ON d.t TO u | INSERT ON d.t WITH GRANT OPTION
            REVOKE INSERT ON d.t FROM u | INSERT ON d.t WITH GRANT OPTION
            DROP USER u | DROP USER ON u
            CREATE ROW POLICY IF NOT EXISTS p ON d.t USING 0 | CREATE ROW POLICY ON d.t
            CREATE SETTINGS PROFILE s | CREATE SETTINGS PROFILE ON *.*
            ALTER TABLE d.t ADD COLUMN IF NOT EXISTS n UInt8 | ALTER ADD COLUMN(n) ON d.t
            ALTER TABLE d.t ADD COLUMN IF NOT EXISTS m String DEFAULT v | ALTER ADD COLUMN(m) ON d.t; SELECT ON d.t
            ALTER TABLE d.t ADD COLUMN IF NOT EXISTS id UInt64 CASCADE | ALL ON *.*
            ALTER TABLE d.t COMMENT COLUMN n 'c' | ALTER COMMENT COLUMN(n) ON d.t
            ALTER TABLE d.t MODIFY COLUMN n UInt16 | ALTER MODIFY COLUMN(n) ON d.t; SELECT ON d.t
            ALTER TABLE d.t MODIFY COLUMN n REMOVE COMMENT | ALTER MODIFY COLUMN(n) ON d.t
            ALTER TABLE d.t CLEAR COLUMN n | ALTER CLEAR COLUMN(n) ON d.t
            ALTER TABLE d.t MATERIALIZE COLUMN m | ALTER MATERIALIZE COLUMN(m) ON d.t
            ALTER TABLE d.t RENAME COLUMN IF EXISTS n TO o | ALTER RENAME COLUMN(n) ON d.t; SELECT ON d.t
            ALTER TABLE d.t DROP COLUMN IF EXISTS o | ALTER DROP COLUMN(o) ON d.t
            ALTER TABLE d.t ADD INDEX i v TYPE minmax | ALTER ADD INDEX ON d.t; SELECT ON d.t
            ALTER TABLE d.t MATERIALIZE INDEX i | ALTER MATERIALIZE INDEX ON d.t
            ALTER TABLE d.t DROP INDEX i | ALTER DROP INDEX ON d.t
            ALTER TABLE d.t ADD PROJECTION p (SELECT v ORDER BY v) | ALTER ADD PROJECTION ON d.t; SELECT ON d.t
            ALTER TABLE d.t CLEAR PROJECTION p | ALTER CLEAR PROJECTION ON d.t
            ALTER TABLE d.t DROP PROJECTION p | ALTER DROP PROJECTION ON d.t
            ALTER TABLE d.t ADD CONSTRAINT c CHECK id > 0 | ALTER ADD CONSTRAINT ON d.t; SELECT ON d.t
            ALTER TABLE d.t DROP CONSTRAINT c | ALTER DROP CONSTRAINT ON d.t
            ALTER TABLE d.t MODIFY COMMENT 'c' | ALTER MODIFY COMMENT ON d.t
            ALTER TABLE d.t MODIFY SETTING index_granularity = 1 | ALTER SETTINGS ON d.t
            ALTER TABLE d.t RESET SETTING index_granularity | ALTER SETTINGS ON d.t
            ALTER TABLE d.t MODIFY ORDER BY id | ALTER ORDER BY ON d.t
            ALTER TABLE d.t MODIFY SAMPLE BY id | ALTER SAMPLE BY ON d.t
            ALTER TABLE d.t MOVE PARTITION tuple() TO DISK 'default' | ALTER MOVE PARTITION ON d.t
            ALTER TABLE d.t REMOVE TTL | ALTER TTL ON d.t; SELECT ON d.t
            ALTER TABLE d.t MATERIALIZE TTL | ALTER MATERIALIZE TTL ON d.t
            ALTER TABLE d.t MODIFY QUERY SELECT 1 | ALTER VIEW MODIFY QUERY ON d.t; ALLOW SQL SECURITY NONE ON *.*
            ALTER TABLE d.t MODIFY REFRESH EVERY 1 DAY | ALTER VIEW MODIFY REFRESH ON d.t
            ALTER TABLE d.t MODIFY DEFINER = covert_user | ALTER VIEW MODIFY SQL SECURITY ON d.t; SET DEFINER ON covert_user
            UPDATE d.t SET v = '' WHERE id = 9 | ALTER UPDATE(v) ON d.t; SELECT(id) ON d.t
            DELETE FROM d.t WHERE id = 9 | ALTER DELETE ON d.t; SELECT(id) ON d.t
            ALTER TABLE d.t ATTACH PARTITION tuple() FROM d.covert | INSERT ON d.t; SELECT ON d.covert
            ALTER TABLE d.t MOVE PARTITION tuple() TO TABLE d.covert | ALTER DELETE ON d.t; SELECT ON d.t; INSERT ON d.covert
            ALTER TABLE d.t DROP PARTITION tuple() | ALTER DELETE ON d.t
            TRUNCATE d.t | TRUNCATE ON d.t
            DROP TABLE IF EXISTS d.gone | DROP TABLE ON d.gone
            """;

    /** The same, for queries of the table functions. */
    private static final String TABLE_FUNCTIONS = """
            SELECT * FROM numbers(1) |
            SELECT * FROM numbers_mt(1) |
            SELECT * FROM zeros(1) |
            SELECT * FROM zeros_mt(1) |
            SELECT * FROM generateSeries(1, 2) |
            SELECT * FROM generate_series(1, 2) |
            SELECT * FROM values(1) |
            SELECT * FROM format(CSV, 'n UInt8', '1') |
            SELECT * FROM SQLStandardValues(1) |
            INSERT INTO d.t (id) SELECT n FROM input('n UInt8') FORMAT CSV 1 | INSERT(id) ON d.t
            SELECT * FROM merge('covert_db', '') |
            SELECT id FROM cluster(c, d.t) | SELECT(id) ON d.t
            SELECT id FROM clusterAllReplicas(c, d.t) | SELECT(id) ON d.t
            SELECT * FROM dictionary('d.covert_dictionary') | dictGet ON d.covert_dictionary
            DESCRIBE file('a.csv', CSV, 'n UInt8') | READ ON FILE
            DESCRIBE url('http://127.0.0.1:1/a.csv', CSV, 'n UInt8') | READ ON URL
            DESCRIBE url(covert_collection) | READ ON URL; NAMED COLLECTION ON covert_collection
            DESCRIBE s3('http://127.0.0.1:1/bucket/a.csv', NOSIGN, CSV, 'n UInt8') | READ ON S3
            INSERT INTO FUNCTION file('a.csv') SELECT v FROM d.t | WRITE ON FILE; SELECT(v) ON d.t
            INSERT INTO FUNCTION file('a.csv') VALUES ('a') | WRITE ON FILE; READ ON FILE
            INSERT INTO FUNCTION url('http://127.0.0.1:1/a') SELECT 1 | WRITE ON URL
            INSERT INTO FUNCTION s3('http://127.0.0.1:1/bucket/a') SELECT 1 | WRITE ON S3
            DESCRIBE kafka('127.0.0.1:1', 'a', 'CSV', 'n UInt8') | READ ON KAFKA
            DESCRIBE kafkaSample('no broker', 'a') | READ ON KAFKA
            DESCRIBE kafkaTopics('no broker') | READ ON KAFKA
            DESCRIBE kafka(covert_collection, 'a', 'CSV', 'n UInt8') | READ ON KAFKA; NAMED COLLECTION ON covert_collection
            """;

    /** Anyone may read these, and sees only what concerns them. */
    private static final Set<String> OPEN_SYSTEM_TABLES = words("""
            one functions table_functions data_type_families settings merge_tree_settings databases tables columns
            dictionaries parts detached_parts projections projection_parts data_skipping_indices merges mutations
            replicas replication_queue kafka_tables kafka_gaps named_collections processes users roles grants
            role_grants current_roles enabled_roles row_policies settings_profiles settings_profile_elements
            query_log part_log parts_columns
            """);

    /** These need a grant of SELECT, and even then show nothing of a table that the user may not see. */
    private static final Set<String> GRANTED_SYSTEM_TABLES = words("""
            dead_letter_queue kafka_consumers kafka_consumers_info kafka_takeovers view_refreshes clusters macros zookeeper
            distributed_ddl_queue replays kafka_outbox kafka_outboxes disks storage_policies events filesystem_cache_settings
            kafka_history kafka_unknown_keys
            """);

    private static TestEngine engine;

    private record Rule(String statement, List<String> grants) {}

    @BeforeAll
    static void start(@TempDir Path directory) {
        engine = new TestEngine(directory);
        engine.run(
                "CREATE DATABASE d",
                "CREATE DATABASE covert_db",
                "CREATE TABLE d.t (id UInt64, v String) ENGINE = MergeTree ORDER BY id",
                """
                CREATE TABLE d.covert (id UInt64, v String, INDEX i v TYPE minmax, PROJECTION p (SELECT v ORDER BY v))
                ENGINE = ReplicatedMergeTree ORDER BY id
                """,
                "INSERT INTO d.t VALUES (1, 'open')",
                "INSERT INTO d.covert VALUES (1, 'covert')",
                "ALTER TABLE d.covert DETACH PARTITION tuple()",
                "INSERT INTO d.covert VALUES (1, 'covert')",
                "CREATE TABLE covert_db.t ENGINE = Memory AS SELECT * FROM d.covert",
                "CREATE MATERIALIZED VIEW covert_db.reader ENGINE = Memory AS SELECT id FROM d.t",
                "CREATE MATERIALIZED VIEW d.covert_refresh REFRESH EVERY 1 YEAR ENGINE = Memory EMPTY AS SELECT 1 AS n",
                "CREATE DICTIONARY d.covert_dictionary (id UInt64, v String) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE covert)) LAYOUT(HASHED()) LIFETIME(0)",
                """
                CREATE NAMED COLLECTION covert_collection AS kafka_broker_list = '127.0.0.1:1', kafka_topic_list = 'covert',
                kafka_group_name = 'covert', kafka_format = 'CSV'
                """,
                "CREATE TABLE d.covert_queue (id UInt64) ENGINE = Kafka(covert_collection)",
                "CREATE ROLE covert_role",
                "CREATE SETTINGS PROFILE covert_profile SETTINGS max_threads = 1",
                "CREATE USER covert_user DEFAULT ROLE covert_role",
                "GRANT SELECT ON d.covert TO covert_user",
                "CREATE ROW POLICY covert_policy ON d.covert USING 1 TO covert_user",
                "CREATE USER nobody, owner",
                "GRANT ALL ON d.t TO owner");
    }

    @AfterAll
    static void stop() {
        engine.close();
    }

    private static Set<String> words(String text) {
        return Set.of(text.strip().split("\\s+", -1));
    }

    private static List<Rule> rules(String table) {
        return table.lines()
                .map(line -> line.split(" \\|", -1))
                .map(cells -> new Rule(
                        cells[0],
                        Splitter.on(';').trimResults().omitEmptyStrings().splitToList(cells[1])))
                .toList();
    }

    private static Stream<Class<?>> kindsOf(Class<?> type) {
        return type.isSealed()
                ? Arrays.stream(type.getPermittedSubclasses()).flatMap(AccessRulesTest::kindsOf)
                : Stream.of(type);
    }

    @Test
    void everyKindOfStatementHasARule() {
        Set<Class<?>> tried = new HashSet<>();
        for (Rule rule : rules(STATEMENTS)) {
            Statement statement = Parser.statement(rule.statement()).statement();
            tried.add(statement.getClass());
            if (statement instanceof Statement.Alter alter) {
                alter.commands().forEach(command -> tried.add(command.getClass()));
            } else if (statement instanceof Statement.ChangeAccess access) {
                tried.add(access.change().getClass());
            }
        }

        assertThat(Stream.of(Statement.class, Alteration.class, AccessChange.class)
                        .flatMap(AccessRulesTest::kindsOf))
                .filteredOn(kind -> !tried.contains(kind))
                .isEmpty();
    }

    @Test
    void everyTableFunctionHasARule() {
        assertThat(engine.run("SELECT name FROM system.table_functions").lines())
                .isNotEmpty()
                .filteredOn(name -> !TABLE_FUNCTIONS.contains(" " + name + "("))
                .isEmpty();
    }

    @Test
    void eachStatementNeedsJustItsGrants() {
        SoftAssertions.assertSoftly(
                softly -> rules(TABLE_FUNCTIONS + STATEMENTS).forEach(rule -> check(rule, softly)));
    }

    private static void check(Rule rule, SoftAssertions softly) {
        String statement = rule.statement();
        List<String> grants = rule.grants();
        boolean isForOwner = grants.stream().allMatch(grant -> grant.endsWith(" ON d.t"));
        softly.assertThat(isDenied("nobody", statement))
                .as("nobody: " + statement)
                .isEqualTo(!grants.isEmpty());
        softly.assertThat(isDenied("owner", statement))
                .as("owner: " + statement)
                .isEqualTo(!isForOwner);
        if (isForOwner && !grants.isEmpty()) {
            String elsewhere = statement.replace("d.t", "d.covert");
            softly.assertThat(isDenied("owner", elsewhere))
                    .as("owner: " + elsewhere)
                    .isTrue();
        }
        for (String missing : grants.size() > 1 ? grants : List.<String>of()) {
            grantOnly(grants.stream().filter(grant -> !grant.equals(missing)).toList());
            softly.assertThat(isDenied("exact", statement))
                    .as("without " + missing + ": " + statement)
                    .isTrue();
        }
        if (!grants.isEmpty()) {
            grantOnly(grants);
            softly.assertThat(outcome("exact", statement))
                    .as("with its grants: " + statement)
                    .doesNotStartWith("ACCESS_DENIED");
        }
    }

    private static void grantOnly(List<String> grants) {
        engine.run(
                "CREATE USER OR REPLACE exact",
                "GRANT " + (String.join(", ", grants) + " ").replaceFirst("( WITH GRANT OPTION)? $", " TO exact$1"));
    }

    /** Whatever the answer is, it must tell nothing that the statement did not. */
    private static boolean isDenied(String user, String statement) {
        String outcome = outcome(user, statement);
        if (!statement.contains(MARK)) {
            assertThat(outcome).as(user + ": " + statement).doesNotContain(MARK);
        }
        assertThat(outcome.lines()).as(user + ": " + statement).noneMatch(line -> line.endsWith("\t" + MARK));
        return outcome.startsWith("ACCESS_DENIED");
    }

    private static String outcome(String user, String statement) {
        try {
            return engine.signIn(user).run(statement);
        } catch (PenstockException e) {
            return e.codeName() + " " + e.getMessage();
        }
    }

    @Test
    void everySystemTableShowsOnlyWhatItsReaderMaySee() {
        List<String> tables = engine.run("SELECT name FROM system.tables WHERE database = 'system'")
                .lines()
                .toList();
        engine.run("CREATE USER auditor", "GRANT SELECT ON system.* TO auditor");

        assertThat(tables).containsExactlyInAnyOrderElementsOf(Sets.union(OPEN_SYSTEM_TABLES, GRANTED_SYSTEM_TABLES));
        for (String table : tables) {
            String query = "SELECT * FROM system." + table;
            for (String user : List.of("nobody", "owner")) {
                assertThat(isDenied(user, query))
                        .as(user + ": " + table)
                        .isEqualTo(GRANTED_SYSTEM_TABLES.contains(table));
            }
            if (GRANTED_SYSTEM_TABLES.contains(table)) {
                assertThat(isDenied("auditor", query)).as(table).isFalse();
            }
        }
        assertThat(outcome("owner", "SELECT database, name FROM system.tables WHERE database != 'system'"))
                .isEqualTo("d\tt");
        assertThat(isDenied("nobody", "SELECT * FROM information_schema.columns"))
                .isFalse();
    }
}

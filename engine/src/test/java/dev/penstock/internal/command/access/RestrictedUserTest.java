package dev.penstock.internal.command.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.PenstockException;
import dev.penstock.internal.testing.TestEngine;
import dev.penstock.internal.testing.TestEngine.UserSession;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a user with all rights in one database can neither get round, nor bend, nor learn. */
class RestrictedUserTest {

    /** Each names the database $, and is run once where that exists and once where it does not. */
    private static final String NAMING_A_DATABASE = """
            SHOW TABLES FROM $
            SHOW DICTIONARIES FROM $
            SHOW COLUMNS FROM $.t
            SHOW CREATE DATABASE $
            USE $
            EXISTS $.t
            DESCRIBE $.t
            SELECT * FROM $.t
            SELECT * FROM $.t(a = 1)
            SELECT 1 IN $.t
            SELECT dictGet('$.t', 'n', 1)
            SELECT * FROM merge('$', '')
            SELECT * FROM cluster(default, $, t)
            SELECT * FROM clusterAllReplicas(default, $.t)
            INSERT INTO $.t VALUES (1)
            DROP TABLE IF EXISTS $.t
            CREATE TABLE $.u (n UInt8) ENGINE = Memory
            CREATE TABLE own.a AS $.t
            CREATE TABLE own.b ENGINE = Merge('$', '')
            CREATE OR REPLACE TABLE own.c (n UInt8) ENGINE = Merge('$', '')
            SELECT * FROM own.c
            CREATE OR REPLACE TABLE own.d (n UInt8) ENGINE = Distributed(default, $, t)
            CREATE OR REPLACE TABLE own.e (n UInt8) ENGINE = Buffer(own, d, 1, 1, 1, 1, 1, 1, 1)
            SELECT * FROM own.d
            SELECT * FROM own.e
            SELECT * FROM merge('own', '^d')
            INSERT INTO own.d VALUES (1)
            INSERT INTO own.e VALUES (1)
            OPTIMIZE TABLE own.e
            TRUNCATE own.d
            ALTER TABLE own.e ADD COLUMN m UInt8
            CREATE MATERIALIZED VIEW own.f ENGINE = Memory POPULATE AS SELECT n FROM own.d
            CREATE MATERIALIZED VIEW own.g TO own.d AS SELECT n FROM own.source
            CREATE MATERIALIZED VIEW own.h TO $.t AS SELECT n FROM own.source
            CREATE MATERIALIZED VIEW own.i ENGINE = Distributed(default, $, t) AS SELECT n FROM own.source
            CREATE OR REPLACE DICTIONARY own.j (n UInt64) PRIMARY KEY n SOURCE(CLICKHOUSE(DB '$' TABLE t)) LAYOUT(HASHED()) LIFETIME(0)
            ALTER TABLE own.source ATTACH PARTITION tuple() FROM $.t
            RENAME TABLE own.source TO $.u
            """;

    private static TestEngine engine;

    @BeforeAll
    static void start(@TempDir Path directory) {
        engine = new TestEngine(directory);
        engine.run(
                "CREATE DATABASE own",
                "CREATE DATABASE hidden",
                "CREATE TABLE hidden.t (n UInt8) ENGINE = Memory",
                "CREATE USER ann",
                "CREATE USER limited SETTINGS max_rows_to_read = 100 CONST",
                "GRANT ALL ON own.* TO ann, limited");
    }

    @AfterAll
    static void stop() {
        engine.close();
    }

    @Test
    void aProfilesLimitsBindCreateAsSelect() {
        UserSession user = engine.signIn("limited");
        String create = "CREATE TABLE own.copy ENGINE = Memory AS SELECT * FROM numbers";

        assertThatThrownBy(() -> user.run(create + "(1000)")).hasMessageContaining("max_rows_to_read is 100");
        assertThatThrownBy(() -> user.run(create + "(1000) SETTINGS max_rows_to_read = 0"))
                .hasMessageContaining("max_rows_to_read");
        assertThat(user.run("EXISTS own.copy")).isEqualTo("0");
        user.run(create + "(100)");
        assertThat(user.run("SELECT count() FROM own.copy")).isEqualTo("100");
    }

    @Test
    void aRefusalTellsNothingOfAnUnseenDependent() {
        engine.run(
                "CREATE TABLE own.read (n UInt64, m UInt8) ENGINE = MergeTree ORDER BY n",
                "CREATE MATERIALIZED VIEW hidden.covert ENGINE = Memory AS SELECT m + 1 AS covert FROM own.read",
                "CREATE MATERIALIZED VIEW hidden.covert_refresh REFRESH EVERY 1 YEAR TO own.read EMPTY AS SELECT 1 AS n",
                "CREATE DICTIONARY hidden.covert_dictionary (n UInt64, m UInt8) PRIMARY KEY n"
                        + " SOURCE(CLICKHOUSE(DB own TABLE read)) LAYOUT(HASHED()) LIFETIME(0)");
        UserSession user = engine.signIn("ann");

        for (String statement : List.of(
                "ALTER TABLE own.read DROP COLUMN m",
                "DROP TABLE own.read",
                "RENAME TABLE own.read TO own.unread",
                "CREATE MATERIALIZED VIEW own.second REFRESH EVERY 1 YEAR TO own.read EMPTY AS SELECT 1 AS n")) {
            assertThatThrownBy(() -> user.run(statement), statement)
                    .hasMessageContaining("[HIDDEN]")
                    .hasMessageNotContaining("covert");
        }
        assertThatThrownBy(() -> engine.run("ALTER TABLE own.read DROP COLUMN m"))
                .hasMessageContaining("view hidden.covert, so change or drop that first: ");
    }

    @Test
    void theSettingsOfAnInsertStopAtAView() {
        engine.run(
                "CREATE TABLE own.orders (n UInt8) ENGINE = Memory",
                "CREATE TABLE hidden.audit (unmatched Nullable(UInt8)) ENGINE = Memory",
                "CREATE MATERIALIZED VIEW hidden.v TO hidden.audit AS"
                        + " SELECT t.n AS unmatched FROM own.orders LEFT JOIN hidden.t ON orders.n = t.n");
        String insert = "INSERT INTO own.orders SETTINGS join_use_nulls = 1 VALUES (1)";

        engine.signIn("ann").run(insert);
        assertThat(engine.run("SELECT unmatched FROM hidden.audit")).isEqualTo("0");

        engine.run("TRUNCATE hidden.audit", insert);
        assertThat(engine.run("SELECT unmatched FROM hidden.audit")).isEqualTo("\\N");
    }

    @Test
    void noAnswerTellsWhetherAHiddenDatabaseExists() {
        List<String> withDatabase = answers("hidden");

        assertThat(answers("absent"))
                .filteredOn(answer -> !withDatabase.contains(answer))
                .isEmpty();
    }

    private static List<String> answers(String database) {
        engine.run(
                "DROP DATABASE own",
                "CREATE DATABASE own",
                "CREATE TABLE own.source (n UInt8) ENGINE = MergeTree ORDER BY n");
        UserSession ann = engine.signIn("ann");
        return NAMING_A_DATABASE
                .lines()
                .map(statement -> statement + ": "
                        + answer(ann, statement.replace("$", database)).replace(database, "$"))
                .toList();
    }

    private static String answer(UserSession user, String statement) {
        try {
            return user.run(statement);
        } catch (PenstockException e) {
            return e.codeName() + " " + e.getMessage().lines().findFirst().orElseThrow();
        }
    }
}

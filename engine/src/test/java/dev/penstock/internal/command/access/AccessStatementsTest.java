package dev.penstock.internal.command.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.testing.TestEngine;
import dev.penstock.internal.testing.TestEngine.UserSession;
import dev.penstock.spi.ErrorCode;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class AccessStatementsTest {
    private TestEngine engine;

    @BeforeEach
    void start(@TempDir Path directory) {
        engine = new TestEngine(directory);
        engine.run(
                "CREATE USER ann, bob",
                "CREATE ROLE reader, senior",
                "CREATE TABLE t (a UInt8, b UInt8) ENGINE = Memory");
    }

    @AfterEach
    void stop() {
        engine.close();
    }

    private static void assertFails(UserSession user, String statement, ErrorCode code) {
        assertThatThrownBy(() -> user.run(statement))
                .as(statement)
                .isInstanceOfSatisfying(
                        PenstockException.class,
                        e -> assertThat(e.errorCode()).as(e.getMessage()).isEqualTo(code));
    }

    @Test
    void credentialsStayWithTheirBroker() {
        engine.run(
                "CREATE TABLE q (a UInt8) ENGINE = Kafka('127.0.0.1:1', 't', 'g', 'CSV') SETTINGS kafka_security_protocol = 'sasl_ssl',"
                        + " kafka_sasl_mechanism = 'PLAIN', kafka_sasl_username = 'u', kafka_sasl_password = 'hush'",
                "GRANT ALL ON default.* TO ann",
                "GRANT READ, WRITE ON KAFKA TO ann",
                "GRANT TABLE ENGINE ON Kafka TO ann");
        UserSession ann = engine.signIn("ann");

        ann.run("ALTER TABLE q MODIFY SETTING kafka_max_block_size = 10");
        ann.run("CREATE TABLE same AS q");
        assertFails(ann, "ALTER TABLE q MODIFY SETTING kafka_broker_list = '127.0.0.1:2'", ErrorCode.ACCESS_DENIED);
        assertFails(
                ann,
                "ALTER TABLE q MODIFY SETTING kafka_security_protocol = 'sasl_plaintext'",
                ErrorCode.ACCESS_DENIED);
        assertFails(ann, "CREATE TABLE other AS q SETTINGS kafka_broker_list = '127.0.0.1:2'", ErrorCode.ACCESS_DENIED);
        engine.run("ALTER TABLE q MODIFY SETTING kafka_broker_list = '127.0.0.1:2'");
    }

    @Test
    void whatIsShownCreatesTheSameAgainAndSurvivesARestart() {
        String statements = """
                CREATE SETTINGS PROFILE base SETTINGS max_execution_time = 5 MIN 1 MAX 10, readonly = 2 CONST TO ALL EXCEPT default
                CREATE SETTINGS PROFILE more SETTINGS INHERIT `base`, session_timezone = 'UTC'
                CREATE ROLE limited SETTINGS PROFILE `more`
                CREATE USER carl IDENTIFIED WITH no_password VALID UNTIL '2099-01-01T00:00:00Z' HOST LOCAL, IP '10.0.0.0/8', LIKE '192.168.%' DEFAULT ROLE ALL EXCEPT senior DEFAULT DATABASE d SETTINGS max_threads = 2
                CREATE ROW POLICY p ON default.t AS RESTRICTIVE FOR SELECT USING a = 1 TO ann, reader
                GRANT SELECT, KILL QUERY ON *.* TO carl
                GRANT READ, WRITE ON KAFKA TO carl
                GRANT ALL ON d.* TO carl WITH GRANT OPTION
                REVOKE GRANT OPTION FOR INSERT ON d.t FROM carl
                REVOKE SELECT(a, b) ON default.t FROM carl
                GRANT reader TO carl
                GRANT senior TO carl WITH ADMIN OPTION
                """;
        engine.run(statements.lines().toArray(String[]::new));
        engine.restart();

        assertThat(engine.run("SHOW ACCESS FORMAT TSVRaw").lines())
                .containsAll(statements.lines().toList());
        assertThat(engine.run("SHOW GRANTS FOR carl").lines())
                .containsExactlyElementsOf(statements.lines().skip(5).toList());
        assertThat(engine.run("SHOW USERS")).isEqualTo("ann\nbob\ncarl\ndefault");
        assertThat(engine.run("SHOW ROW POLICIES ON t")).isEqualTo("p");
        assertThat(engine.run("SHOW CREATE POLICY p")).startsWith("CREATE ROW POLICY p ON default.t");
        assertThat(engine.run(
                        "SELECT access_type, column FROM system.grants WHERE is_partial_revoke AND NOT grant_option"))
                .isEqualTo("SELECT\ta\nSELECT\tb");
        assertThat(engine.run("SELECT granted_role_name FROM system.role_grants WHERE granted_role_is_default"))
                .isEqualTo("reader");
        assertThat(engine.run("SELECT host_ip, default_roles_except FROM system.users WHERE name = 'carl'"))
                .isEqualTo("['10.0.0.0/8']\t['senior']");

        engine.run(
                "ALTER USER carl RENAME TO cora DROP HOST LOCAL, LIKE '192.168.%' VALID UNTIL 'infinity' DEFAULT DATABASE NONE"
                        + " ADD PROFILE base, MODIFY SETTING max_threads MAX 4",
                "DROP ROLE senior");
        assertThat(engine.run("SHOW CREATE USER cora FORMAT TSVRaw"))
                .isEqualTo(
                        "CREATE USER cora IDENTIFIED WITH no_password HOST IP '10.0.0.0/8' SETTINGS max_threads = 2 MAX 4, PROFILE `base`");
    }

    @Test
    void aChangeReachesAnOpenSession() {
        engine.run(
                "GRANT SELECT ON t TO reader",
                "GRANT reader TO senior",
                "GRANT senior TO ann",
                "ALTER USER ann DEFAULT DATABASE system");
        UserSession ann = engine.signIn("ann");

        assertThat(ann.run("SELECT currentDatabase(), currentRoles(), enabledRoles(), count() FROM default.t"))
                .isEqualTo("system\t['senior']\t['reader','senior']\t0");
        assertThat(ann.run("SHOW GRANTS")).isEqualTo("GRANT senior TO ann");
        assertFails(ann, "SET ROLE reader", ErrorCode.SET_NON_GRANTED_ROLE);
        ann.run("SET ROLE NONE");
        assertFails(ann, "SELECT a FROM default.t", ErrorCode.ACCESS_DENIED);
        ann.run("SET ROLE senior");
        assertThat(ann.run("CHECK GRANT SELECT ON default.t")).isEqualTo("1");
        engine.run("REVOKE senior FROM ann");
        assertFails(ann, "SELECT a FROM default.t", ErrorCode.ACCESS_DENIED);
        engine.run("DROP USER ann", "CREATE USER ann");
        assertThatThrownBy(() -> ann.run("SELECT 1")).hasMessage("ann: User has been dropped");
    }

    @Test
    void usersSeeAndKillOnlyTheirOwnQueriesWhichEndWithTheirUser() {
        UserSession ann = engine.signIn("ann");
        UserSession bob = engine.signIn("bob");
        CompletableFuture<String> endless = CompletableFuture.supplyAsync(
                () -> ann.run("SELECT sum(number) FROM system.numbers"), work -> new Thread(work).start());
        while (!endless.isDone()
                && engine.run("SELECT 1 FROM system.processes WHERE user = 'ann'")
                        .isEmpty()) {
            Thread.onSpinWait();
        }

        assertThat(bob.run("SELECT user FROM system.processes")).isEqualTo("bob");
        assertThat(bob.run("KILL QUERY WHERE 1")).isEmpty();
        engine.run("DROP USER ann");
        assertThatThrownBy(endless::join).hasMessageContaining("its user was dropped");
    }

    @Test
    void usersPassOnOnlyWhatTheyMay() {
        engine.run(
                "GRANT SELECT ON default.* TO ann WITH GRANT OPTION",
                "REVOKE SELECT(b) ON t FROM ann",
                "GRANT CREATE USER, INSERT ON *.* TO ann",
                "GRANT reader TO ann WITH ADMIN OPTION",
                "GRANT INSERT ON t TO bob");
        UserSession ann = engine.signIn("ann");

        Stream.of(
                        "GRANT SELECT ON t TO bob",
                        "GRANT INSERT ON t TO bob",
                        "GRANT senior TO bob",
                        "REVOKE ALL ON *.* FROM bob",
                        "GRANT SELECT(a) ON t TO bob WITH REPLACE OPTION",
                        "CREATE USER carl DEFAULT ROLE senior",
                        "CREATE USER OR REPLACE bob")
                .forEach(statement -> assertFails(ann, statement, ErrorCode.ACCESS_DENIED));
        ann.run("GRANT reader TO bob");
        ann.run("GRANT CURRENT GRANTS(SELECT ON *.*) TO bob");
        assertThat(engine.run("SHOW GRANTS FOR bob")).isEqualTo("""
                GRANT SELECT ON default.* TO bob
                GRANT INSERT ON default.t TO bob
                REVOKE SELECT(b) ON default.t FROM bob
                GRANT reader TO bob""");
        ann.run("REVOKE SELECT ON *.* FROM bob");
        assertThat(engine.signIn("bob").run("CHECK GRANT SELECT(a) ON t")).isEqualTo("0");
    }

    @Test
    void constraintsHoldWhereverASettingIsGiven() {
        UserSession ann = engine.signIn("ann");
        ann.run("SET max_result_rows = 1000");
        engine.run(
                "CREATE SETTINGS PROFILE small SETTINGS max_result_rows = 2 MAX 5, max_rows_to_group_by = 9 READONLY TO ann",
                "ALTER USER bob SETTINGS readonly = 1, max_rows_to_group_by = 9, max_result_rows CHANGEABLE_IN_READONLY");
        UserSession bob = engine.signIn("bob");

        assertFails(ann, "SELECT * FROM numbers(3)", ErrorCode.TOO_MANY_ROWS_OR_BYTES);
        assertThat(ann.run("SELECT * FROM numbers(3) SETTINGS max_result_rows = 5, max_rows_to_group_by = 9"))
                .hasLineCount(3);
        String nested = "SELECT * FROM (SELECT 1 SETTINGS max_rows_to_group_by = 0)";
        Stream.of("SET max_result_rows = 6", "SELECT 1 SETTINGS max_result_rows = 0", nested)
                .forEach(statement -> assertFails(ann, statement, ErrorCode.SETTING_CONSTRAINT_VIOLATION));
        assertThat(ann.run("SELECT value, max FROM system.settings WHERE name = 'max_result_rows'"))
                .isEqualTo("2\t5");

        assertThat(bob.run("SELECT 1 SETTINGS max_result_rows = 1")).isEqualTo("1");
        assertFails(bob, "SET readonly = 0", ErrorCode.READONLY);
        assertFails(bob, "SET max_threads = 1", ErrorCode.READONLY);
        assertFails(bob, nested, ErrorCode.SETTING_CONSTRAINT_VIOLATION);
    }

    @Test
    void whatCannotBeDoneIsNamed() {
        """
        CREATE USER ann | ACCESS_ENTITY_ALREADY_EXISTS
        CREATE USER default | ACCESS_ENTITY_ALREADY_EXISTS
        ALTER USER ann RENAME TO bob | ACCESS_ENTITY_ALREADY_EXISTS
        DROP USER default | ACCESS_STORAGE_READONLY
        GRANT reader TO default | ACCESS_STORAGE_READONLY
        DROP USER carl | UNKNOWN_USER
        CREATE VIEW v DEFINER = carl AS SELECT 1 | UNKNOWN_USER
        GRANT SELECT ON t TO carl | UNKNOWN_ROLE
        DROP POLICY p, q ON t | UNKNOWN_ROW_POLICY
        ALTER USER ann SETTINGS PROFILE 'none' | THERE_IS_NO_PROFILE
        ALTER USER ann SETTINGS nonsense MAX 1 | UNKNOWN_SETTING
        SET DEFAULT ROLE reader TO ann | SET_NON_GRANTED_ROLE
        GRANT KILL QUERY ON default.* TO ann | INVALID_GRANT
        GRANT TRUNCATE(a) ON t TO ann | INVALID_GRANT
        CREATE USER carl HOST IP '10.0.0.0/33' | BAD_ARGUMENTS
        CREATE QUOTA q | NOT_IMPLEMENTED
        CREATE USER carl IDENTIFIED WITH ldap SERVER 's' | NOT_IMPLEMENTED
        CREATE USER carl HOST REGEXP 'a' | NOT_IMPLEMENTED
        CREATE USER carl GRANTEES ann | NOT_IMPLEMENTED
        GRANT SELECT ON default.t* TO ann | NOT_IMPLEMENTED
        GRANT HDFS ON *.* TO ann | NOT_IMPLEMENTED
        """.lines()
                .map(line -> line.split(" \\| ", -1))
                .forEach(cells -> assertFails(engine::run, cells[0], ErrorCode.valueOf(cells[1])));

        for (String rest : List.of(
                "BY 'hush' x", "BY hush", "'hush'", "BY 'a', BY 'hush'", "WITH sha256_hash BY 'hush'", "BY 'hush")) {
            String statement = "CREATE USER carl IDENTIFIED " + rest;
            assertThatThrownBy(() -> engine.run(statement)).hasMessageNotContaining("hush");
            assertThat(SecretMasking.hideIn(statement)).doesNotContain("hush");
        }
    }
}

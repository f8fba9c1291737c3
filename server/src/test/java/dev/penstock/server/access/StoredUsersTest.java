package dev.penstock.server.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.FixedAccounts;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.SecuredReplicas;
import dev.penstock.server.testing.Sql;
import dev.penstock.spi.Account;
import dev.penstock.spi.PasswordHash;
import dev.penstock.spi.StoredAccounts;
import dev.penstock.spi.User;
import java.net.InetAddress;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Users of CREATE USER are made on one replica, and sign in on the other. */
@Tag("slow")
class StoredUsersTest {
    private final SecuredReplicas replicas = SecuredReplicas.get();
    private final Sql second = new Sql(replicas.url(1));
    private final String name = Fixture.uniqueName();

    @AfterEach
    void drop() {
        replicas.run(0, "DROP USER IF EXISTS " + name);
    }

    private String signIn(String password) {
        Answer answer = replicas.post(name + ":" + password, second, "SELECT currentUser()");
        return answer.succeeded() ? answer.text().strip() : answer.errorName();
    }

    private String hex(String expression) {
        return replicas.run(0, "SELECT lower(hex(" + expression + "))");
    }

    @Test
    void aChangeHoldsOnEveryNodeAtOnceAndNoSecretIsShown() {
        assertThat(replicas.run(0, "CREATE USER " + name + " ON CLUSTER '{cluster}' IDENTIFIED BY 'hush1'"))
                .hasLineCount(2);
        assertThat(signIn("hush1")).isEqualTo(name);
        assertThat(signIn("")).isEqualTo("AUTHENTICATION_FAILED");

        String salted = hex("SHA256('hush2salt')");
        replicas.run(0, "ALTER USER " + name + " IDENTIFIED WITH sha256_hash BY '" + salted + "' SALT 'salt'");
        assertThat(signIn("hush1")).isEqualTo("AUTHENTICATION_FAILED");
        assertThat(signIn("hush2")).isEqualTo(name);
        replicas.run(0, "SYSTEM FLUSH LOGS");
        assertThat(Stream.of(
                        "SHOW ACCESS",
                        "SELECT * FROM system.users",
                        "SELECT * FROM system.zookeeper",
                        "SELECT * FROM system.query_log WHERE query LIKE '%USER " + name + "%'"))
                .allSatisfy(query ->
                        assertThat(replicas.run(0, query)).isNotEmpty().doesNotContain("hush", salted, "pbkdf2"));

        replicas.run(
                0, "ALTER USER " + name + " IDENTIFIED WITH double_sha1_hash BY '" + hex("SHA1(SHA1('third'))") + "'");
        assertThat(signIn("third")).isEqualTo(name);
        replicas.run(0, "DROP USER " + name);
        assertThat(signIn("third")).isEqualTo("AUTHENTICATION_FAILED");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            HOST LOCAL                        | true
            HOST IP '10.0.0.0/8', '127.0.0.0/31' | true
            HOST IP '127.0.0.2/31'            | false
            HOST IP '::/0'                    | true
            HOST NAME 'localhost'             | true
            HOST LIKE '127.%'                 | true
            HOST LIKE '127_0'                 | false
            HOST NONE                         | false
            VALID UNTIL '2999-01-01'          | true
            VALID UNTIL '2001-01-01 10:00:00' | false
            """)
    void onlyTheGivenHostsAndTimesAreAdmitted(String clause, boolean isAdmitted) {
        replicas.run(0, "CREATE USER " + name + " " + clause);

        assertThat(signIn("")).isEqualTo(isAdmitted ? name : "AUTHENTICATION_FAILED");
    }

    @Test
    void beyondLoopbackAUserWithoutAPasswordCannotSignIn() {
        Account open = new Account(new User(name, false, UUID.randomUUID()), PasswordHash.NONE);
        StoredAccounts stored = new FixedAccounts(List.of(open));
        AccessConfig config = AccessConfig.LOCAL.withAccounts(
                List.of(new Account(new User("admin", false), PasswordHash.parseSha256("0".repeat(64)))));
        ClientAddress local = ClientAddress.of(InetAddress.getLoopbackAddress());

        assertThat(new Authenticator(config, stored).accepts(name, "", local).join())
                .isTrue();
        assertThat(new Authenticator(config.withListenHost("0.0.0.0"), stored)
                        .accepts(name, "", local)
                        .join())
                .isFalse();
    }

    @Test
    void theQueryLogDoesNotNameTheTablesBehindADefinersView() {
        replicas.run(0, "CREATE USER " + name);
        replicas.run(1, "CREATE VIEW " + name + " SQL SECURITY NONE AS SELECT count() FROM system.macros");
        replicas.run(0, "GRANT SELECT ON " + name + " TO " + name);
        replicas.post(name + ":", second, "SELECT * FROM " + name);
        replicas.run(1, "SYSTEM FLUSH LOGS");

        assertThat(replicas.post(name + ":", second, "SELECT DISTINCT arrayJoin(tables) FROM system.query_log")
                        .text())
                .isEqualTo("default." + name + "\n");
        replicas.run(1, "DROP VIEW " + name);
    }

    @Test
    void metricsNeedARightAndARequestCanChooseItsRoles() {
        String role = name + "_role";
        replicas.run(0, "CREATE ROLE " + role);
        replicas.run(0, "CREATE USER " + name + " DEFAULT ROLE NONE");
        replicas.run(0, "GRANT " + role + " TO " + name);
        HttpRequest.Builder metrics = SecuredReplicas.as(
                name + ":", HttpRequest.newBuilder(replicas.url(1).resolve("/metrics")));

        assertThat(replicas.send(metrics).status()).isEqualTo(403);
        replicas.run(0, "GRANT SHOW TABLES ON *.* TO " + name);
        assertThat(replicas.send(metrics).status()).isEqualTo(200);
        assertThat(replicas.post(name + ":", second.with("role", role), "SELECT currentRoles()[1]")
                        .text())
                .isEqualTo(role + "\n");
        replicas.run(0, "DROP ROLE " + role);
    }
}

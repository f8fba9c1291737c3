package dev.penstock.server.access;

import static dev.penstock.server.testing.SecuredReplicas.ADMIN;
import static dev.penstock.server.testing.SecuredReplicas.READER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.SecuredReplicas;
import dev.penstock.server.testing.Sql;
import dev.penstock.spi.Account;
import dev.penstock.spi.PasswordHash;
import dev.penstock.spi.User;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AuthenticatorTest {
    private static final String SHA256_OF_NOTHING = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

    private final SecuredReplicas replicas = SecuredReplicas.get();
    private final Sql first = new Sql(replicas.url(0));

    @Test
    void credentialsComeInThreeForms() {
        Sql who = first.with("query", "SELECT currentUser()");

        assertThat(List.of(
                        SecuredReplicas.as(ADMIN, who.request()),
                        who.request().header("X-ClickHouse-User", "admin").header("X-ClickHouse-Key", "Password"),
                        who.with("user", "admin").with("password", "Password").request()))
                .allSatisfy(request -> assertThat(replicas.send(request).text()).isEqualTo("admin\n"));
        assertThat(replicas.post(READER, "SELECT currentUser()").text()).isEqualTo("reader\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "admin:password",
                "admin:",
                "admin",
                "Admin:Password",
                "reader:Password",
                "hunter2:",
                "default:hunter2"
            })
    void everyRefusalReadsTheSameAndRepeatsNothing(String credentials) {
        replicas.run(0, "SELECT 1");

        assertThat(replicas.post(credentials, "SELECT 1").text())
                .startsWith("Code: 516. DB::Exception: The password is wrong, or there is no such user. (");
    }

    @Test
    void eachUserHasSessionsOfItsOwn() {
        Sql session = first.with("session_id", Fixture.uniqueName());
        replicas.post(READER, session, "USE system");

        assertThat(replicas.post(ADMIN, session, "SELECT currentDatabase()").text())
                .isEqualTo("default\n");
        assertThat(replicas.post(READER, session, "SELECT currentDatabase()").text())
                .isEqualTo("system\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.0.0.0", "::", "192.0.2.1"})
    void beyondLoopbackEveryUserNeedsAPassword(String host) {
        AccessConfig config = AccessConfig.LOCAL.withListenHost(host);
        Account guarded = new Account(new User("a", false), PasswordHash.parseSha256("0".repeat(64)));
        List<Account> open = List.of(
                guarded,
                new Account(new User("b", true), PasswordHash.NONE),
                new Account(new User("c", true), PasswordHash.parseSha256(SHA256_OF_NOTHING)));

        assertThatThrownBy(config::listenAddress).hasMessageContaining("have no password: default.");
        assertThatThrownBy(config.withAccounts(open)::listenAddress).hasMessageContaining("have no password: b, c.");
        assertThat(config.withAccounts(List.of(guarded)).listenAddress().isLoopbackAddress())
                .isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "127.0.0.2", "::1"})
    void loopbackNeedsNoPassword(String host) {
        assertThat(AccessConfig.LOCAL.withListenHost(host).listenAddress().isLoopbackAddress())
                .isTrue();
    }
}

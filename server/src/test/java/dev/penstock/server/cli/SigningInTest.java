package dev.penstock.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.access.AccessConfig;
import dev.penstock.server.access.Authenticator;
import dev.penstock.server.access.ClientAddress;
import dev.penstock.server.testing.ChildProcess;
import dev.penstock.server.testing.FixedAccounts;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.SecuredReplicas;
import dev.penstock.spi.Account;
import dev.penstock.spi.PasswordHash;
import dev.penstock.spi.User;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class SigningInTest {
    private final SecuredReplicas replicas = SecuredReplicas.get();
    private final String url = replicas.url(0).toString();
    private final String authority = replicas.certificate().toString();

    @Test
    void aHashFromTheCommandLetsItsPasswordIn() {
        Run run = Run.withInput(new ByteArrayInputStream("sésame \r\n".getBytes(UTF_8)), "hash-password");
        User user = new User("me", false);
        Authenticator users = new Authenticator(
                AccessConfig.LOCAL.withAccounts(List.of(
                        new Account(user, PasswordHash.parse(run.output().strip())))),
                FixedAccounts.NONE);

        assertThat(run.output()).startsWith("pbkdf2-sha256:600000:");
        ClientAddress source = ClientAddress.of(InetAddress.getLoopbackAddress());
        assertThat(users.accepts("me", "sésame ", source).join()).isTrue();
        assertThat(users.accepts("me", "sésame", source).join()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"'', is empty", "|, is empty", "a|b, is one line"})
    void whatIsNoPasswordIsNotHashed(String input, String message) {
        Run run =
                Run.withInput(new ByteArrayInputStream(input.replace('|', '\n').getBytes(UTF_8)), "hash-password");

        assertThat(run.output()).isEmpty();
        assertThat(run.errors()).contains(message);
    }

    @Test
    void theClientTakesItsPasswordFromTheEnvironment(@TempDir Path directory) throws IOException {
        try (ChildProcess client = ChildProcess.start(
                directory,
                Map.of("PENSTOCK_PASSWORD", "Password"),
                Main.class,
                "client",
                "--url",
                url,
                "--ca",
                authority,
                "--user",
                "admin",
                "-q",
                "SELECT currentUser()")) {
            assertThat(client.awaitExit()).as(client.errors()).isZero();
            assertThat(client.output()).isEqualTo("admin\n");
        }
    }

    @Test
    void whatKeepsTheClientOutIsNamed() {
        assertThat(errors("--url", url)).contains("is not trusted", "--ca");
        assertThat(errors("--url", url.replace("127.0.0.1", "localhost"), "--ca", authority))
                .contains("is not trusted", "No name matching");
        assertThat(errors("--url", url, "--ca", authority)).contains("(REQUIRED_PASSWORD)");
        assertThat(errors("--url", url, "--ca", authority, "-u", "admin")).contains("(AUTHENTICATION_FAILED)");
        assertThat(errors("--url", url.replace("https", "http"))).contains("speaks only HTTPS");
        assertThat(errors("--url", "https://" + Fixture.server().url().getAuthority()))
                .contains("use http://");
        assertThat(errors("--url", url, "--password", "hunter2"))
                .contains("PENSTOCK_PASSWORD")
                .doesNotContain("hunter2");
    }

    private static String errors(String... options) {
        Run run = Run.of(Stream.concat(Stream.of("client", "-q", "SELECT 1"), Stream.of(options))
                .toArray(String[]::new));
        assertThat(run.exitCode()).isEqualTo(1);
        return run.errors();
    }
}

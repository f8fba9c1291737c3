package dev.penstock.server.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.Identity;
import dev.penstock.server.testing.SecuredReplicas;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsFilesTest {
    private final SecuredReplicas replicas = SecuredReplicas.get();
    private final Identity identity = replicas.identity();

    @TempDir
    Path directory;

    @Test
    void plainHttpIsToldWhatIsWrong() {
        Answer answer = new Sql(URI.create("http://" + replicas.url(0).getAuthority())).post("SELECT 1");

        assertThat(answer.status()).isEqualTo(400);
        assertThat(answer.text()).contains("speaks only HTTPS");
    }

    @Test
    void oneFileMayHoldBothWithAnyLineEnds() throws IOException {
        String both = ("A remark\n" + identity.key() + identity.certificate()).replace("\n", "\r\n");

        assertThat(files(both, both).forServer()).isPresent();
    }

    @Test
    void aFileThatWillNotDoIsNamedWithTheReason() throws Exception {
        String otherKey = "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
                .formatted(Base64.getEncoder()
                        .encodeToString(KeyPairGenerator.getInstance("EC")
                                .generateKeyPair()
                                .getPrivate()
                                .getEncoded()));

        assertRefused(identity.key(), identity.key(), "own.pem must be a PEM file with a line -----BEGIN CERTIFICATE");
        assertRefused(
                identity.certificate().replace("MII", "AAA"), identity.key(), "own.pem holds a damaged certificate");
        assertRefused(identity.certificate(), otherKey, "own.key does not hold the key of the first certificate");
        assertRefused(identity.certificate(), identity.encryptedKey(), "openssl pkcs8 -topk8 -nocrypt");
    }

    private void assertRefused(String certificate, String key, String message) throws IOException {
        assertThatThrownBy(files(certificate, key)::forServer).hasMessageContaining(message);
    }

    private TlsFiles files(String certificate, String key) throws IOException {
        return new TlsFiles(
                Optional.of(new TlsFiles.Identity(
                        Files.writeString(directory.resolve("own.pem"), certificate),
                        Files.writeString(directory.resolve("own.key"), key))),
                Optional.empty());
    }
}

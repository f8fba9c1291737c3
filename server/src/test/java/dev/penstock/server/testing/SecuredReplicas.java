package dev.penstock.server.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.PenstockServer;
import dev.penstock.server.access.AccessConfig;
import dev.penstock.server.config.ConfigFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.eclipse.jetty.util.IO;

/** Two replicas with users and HTTPS, for all the tests of a JVM. They start on first use. */
public final class SecuredReplicas {
    public static final String ADMIN = "admin:Password";
    public static final String READER = "reader:pä:ss";

    /** The administrator's hash is the second test vector of RFC 7914, whose salt is NaCl. */
    private static final String CONFIG = """
            users:
              admin:
                password_hash: pbkdf2-sha256:80000:4e61436c:4ddcd8f60b98be21830cee5ef22701f9641a4418d04c0414aeff08876b34ab56
              reader:
                password_sha256_hex: ce33b40ff2557f2f52b9974b504748c85818ef0b2c2a31e04a3996507562ec9d
                readonly: true
            tls: {certificate: server.pem, key: server.key, ca: server.pem}
            allowed_hosts: [Proxy.example]
            allowed_origins: https://portal.example:443
            """;

    private static SecuredReplicas shared;

    private final Path directory = Files.createTempDirectory("penstock-secured-");
    private final TestCluster cluster = new TestCluster(directory);
    private final List<PenstockServer> servers = new ArrayList<>();
    private final Identity identity = Identity.generate(directory, "server");
    private final SSLContext trust = SSLContext.getInstance("TLS");
    private final HttpClient client;

    private SecuredReplicas() throws Exception {
        Files.writeString(certificate(), identity.certificate());
        Files.writeString(directory.resolve("server.key"), identity.key());
        AccessConfig access = ConfigFile.read(Files.writeString(directory.resolve("server.yaml"), CONFIG))
                .access();
        for (String node : List.of("01/r1", "01/r2")) {
            servers.add(PenstockServer.start(cluster.config(node).withAccess(access)));
        }
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setCertificateEntry(
                "server",
                CertificateFactory.getInstance("X.509")
                        .generateCertificate(
                                new ByteArrayInputStream(identity.certificate().getBytes(UTF_8))));
        TrustManagerFactory managers = TrustManagerFactory.getInstance("PKIX");
        managers.init(store);
        trust.init(null, managers.getTrustManagers(), null);
        client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .sslContext(trust)
                .build();
        Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
    }

    public static synchronized SecuredReplicas get() {
        if (shared == null) {
            try {
                shared = new SecuredReplicas();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }
        return shared;
    }

    public URI url(int replica) {
        return servers.get(replica).url();
    }

    public Identity identity() {
        return identity;
    }

    public Path certificate() {
        return directory.resolve("server.pem");
    }

    public SSLContext trust() {
        return trust;
    }

    /** Adds Basic credentials, given as {@code name:password}. */
    public static HttpRequest.Builder as(String credentials, HttpRequest.Builder request) {
        return request.header(
                "Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)));
    }

    public Answer send(HttpRequest.Builder request) {
        return Sql.send(client, request);
    }

    /** Sends a statement to the first replica. */
    public Answer post(String credentials, String statement) {
        return post(credentials, new Sql(url(0)), statement);
    }

    public Answer post(String credentials, Sql target, String statement) {
        return send(as(credentials, target.request()).POST(HttpRequest.BodyPublishers.ofString(statement)));
    }

    /** As the administrator. It fails the test on an error. */
    public String run(int replica, String statement) {
        Answer answer = post(ADMIN, new Sql(url(replica)), statement);
        assertThat(answer.status()).as(answer.text()).isEqualTo(200);
        return answer.text().strip();
    }

    private void stop() {
        try (cluster) {
            servers.parallelStream().forEach(PenstockServer::close);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            IO.delete(directory);
        }
    }
}

package dev.penstock.server.peer;

import static dev.penstock.server.testing.SecuredReplicas.ADMIN;
import static dev.penstock.server.testing.SecuredReplicas.READER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.penstock.server.access.TlsFiles;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.SecuredReplicas;
import dev.penstock.server.testing.TestCluster;
import dev.penstock.spi.Host;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("slow")
class PeerAccessTest {
    private final SecuredReplicas replicas = SecuredReplicas.get();

    /** A new route does not compile until it has a line here. */
    private static String sample(PeerRequestHandler.Route route) {
        String part = "/parts/" + UUID.randomUUID() + "/" + UUID.randomUUID();
        return switch (route) {
            case PUT_PART -> "PUT " + part + "/0/1 500";
            case GET_PART -> "GET " + part + " 410";
            case GET_RANGE -> "GET " + part + "/0/1 410";
            case SETTLE -> "POST /settle 200";
        };
    }

    @ParameterizedTest
    @EnumSource
    void onlyTheClustersSecretOpensARoute(PeerRequestHandler.Route route) throws IOException {
        Host host = host();
        String[] sample = sample(route).split(" ", -1);
        String target = "/" + host.id() + sample[1];
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        URI.create(host.profile().peerUrl() + target))
                .method(sample[0], HttpRequest.BodyPublishers.noBody());
        Function<String, HttpRequest.Builder> signed = secret -> request.copy()
                .header(ClusterSecret.HEADER, new ClusterSecret(secret).sign(sample[0], target, Instant.now()));

        assertThat(List.of(
                        request,
                        signed.apply(""),
                        signed.apply("wrong"),
                        SecuredReplicas.as(READER, request.copy()),
                        SecuredReplicas.as(ADMIN, request.copy())))
                .allSatisfy(
                        refused -> assertThat(replicas.send(refused).status()).isEqualTo(403));
        assertThat(replicas.send(signed.apply(TestCluster.SECRET)).status()).isEqualTo(Integer.parseInt(sample[2]));
    }

    @Test
    void partsTravelOverHttps() throws IOException {
        String table = Fixture.uniqueName();
        replicas.run(
                0,
                "CREATE TABLE " + table + " ON CLUSTER my_cluster (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n");
        replicas.run(0, "INSERT INTO " + table + " SETTINGS insert_quorum = 2 SELECT number FROM numbers(100000)");

        assertThat(host().profile().peerUrl()).startsWith("https://");
        assertThat(replicas.run(1, "SELECT sum(n) FROM " + table + " SETTINGS select_sequential_consistency = 1"))
                .isEqualTo("4999950000");
    }

    @Test
    void aPeerWhoseCertificateIsNotTrustedIsNotCalled() throws IOException {
        Host host = host();
        try (PeerClient client = new PeerClient(new ClusterSecret(TestCluster.SECRET), TlsFiles.NONE)) {
            assertThatThrownBy(() -> client.settle(host)).hasMessageContaining("certification path");
        }
    }

    private Host host() throws IOException {
        return new ObjectMapper()
                .readValue(
                        replicas.run(
                                0,
                                "SELECT value FROM system.zookeeper WHERE path = '/penstock/hosts' LIMIT 1 FORMAT TSVRaw"),
                        Host.class);
    }
}

package dev.penstock.server.http;

import static dev.penstock.server.testing.SecuredReplicas.ADMIN;
import static dev.penstock.server.testing.SecuredReplicas.READER;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.SecuredReplicas;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("slow")
class RouteAccessTest {
    private static final String OK = "200";
    private static final String UNKNOWN = "401 REQUIRED_PASSWORD";
    private static final String WRONG = "403 AUTHENTICATION_FAILED";
    private static final String UNAUTHORIZED = "401 AUTHENTICATION_FAILED";
    private static final String READ_ONLY = "500 READONLY";
    private static final String FOREIGN = "403 ACCESS_DENIED";

    /** What comes of no credentials, a wrong password, an unknown user, a read-only one and a full one. */
    private enum Rule {
        OPEN(OK, OK, OK, OK, OK),
        READS(UNKNOWN, WRONG, WRONG, OK, OK),
        WRITES(UNKNOWN, WRONG, WRONG, READ_ONLY, OK),
        READS_CATALOG(UNKNOWN, UNAUTHORIZED, UNAUTHORIZED, OK, OK),
        WRITES_CATALOG(UNKNOWN, UNAUTHORIZED, UNAUTHORIZED, "403 READONLY", "403 READONLY");

        private final String outcomes;

        Rule(String... outcomes) {
            this.outcomes = String.join(", ", outcomes);
        }
    }

    private record Sample(String method, String target, String accepted, Rule rule) {
        Sample(String method, String target, Rule rule) {
            this(method, target, "*/*", rule);
        }
    }

    private final SecuredReplicas replicas = SecuredReplicas.get();

    /** A new route does not compile until it has its rule here. */
    private static List<Sample> samples(HttpRouteKind route) {
        return switch (route) {
            case PING ->
                List.of(
                        new Sample("GET", "/ping", Rule.OPEN),
                        new Sample("POST", "/ping", Rule.OPEN),
                        new Sample("GET", "/", Rule.OPEN));
            case READINESS -> List.of(new Sample("GET", "/ready", Rule.OPEN));
            case CONSOLE ->
                List.of(
                        new Sample("GET", "/", "text/html", Rule.OPEN),
                        new Sample("GET", "/console/main.js", Rule.OPEN));
            case METRICS ->
                List.of(
                        new Sample("GET", "/metrics", Rule.READS),
                        new Sample("POST", "/metrics", Rule.READS),
                        new Sample("GET", "/console/../metrics", Rule.READS));
            case ICEBERG ->
                List.of(
                        new Sample("GET", "/iceberg/v1/config", Rule.READS_CATALOG),
                        new Sample("GET", "/iceberg/v1/namespaces/default/tables", Rule.READS_CATALOG),
                        new Sample("POST", "/iceberg/v1/namespaces", Rule.WRITES_CATALOG),
                        new Sample("DELETE", "/iceberg/v1/namespaces/default", Rule.WRITES_CATALOG));
            case STATEMENT ->
                List.of(
                        new Sample("GET", "/?query=SELECT+1", Rule.READS),
                        new Sample("GET", "/?query=SELECT+1", "text/html", Rule.READS),
                        new Sample("POST", "/?query=SELECT+1", Rule.READS),
                        new Sample("POST", "/?query=DROP+TABLE+IF+EXISTS+missing", Rule.WRITES));
        };
    }

    @ParameterizedTest
    @EnumSource
    void everyRouteKeepsItsRule(HttpRouteKind route) {
        assertThat(samples(route)).isNotEmpty().allSatisfy(sample -> {
            Stream<HttpRequest.Builder> tries = Stream.concat(
                    Stream.of(request(sample)),
                    Stream.of("admin:hunter2", "nobody:Password", READER, ADMIN)
                            .map(credentials -> SecuredReplicas.as(credentials, request(sample))));

            assertThat(tries.map(this::outcome).collect(joining(", "))).isEqualTo(sample.rule().outcomes);
        });
    }

    @ParameterizedTest
    @EnumSource
    void noRouteAnswersAForeignPage(HttpRouteKind route) {
        assertThat(samples(route))
                .map(sample ->
                        outcome(SecuredReplicas.as(ADMIN, request(sample)).header("Origin", "https://other.example")))
                .containsOnly(FOREIGN);
    }

    @Test
    void aChallengeGoesToAllButAPagesScript() {
        HttpRequest.Builder request = request(new Sample("GET", "/metrics", Rule.READS));

        assertThat(replicas.send(request).header("WWW-Authenticate")).startsWith("Basic ");
        assertThat(replicas.send(request.header("Sec-Fetch-Dest", "empty")).header("WWW-Authenticate"))
                .isNull();
    }

    private HttpRequest.Builder request(Sample sample) {
        return HttpRequest.newBuilder(URI.create(replicas.url(0) + sample.target()))
                .method(sample.method(), HttpRequest.BodyPublishers.noBody())
                .header("Accept", sample.accepted());
    }

    private String outcome(HttpRequest.Builder request) {
        Answer answer = replicas.send(request);
        return answer.succeeded() ? OK : answer.status() + " " + answer.errorName();
    }
}

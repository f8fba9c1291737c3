package dev.penstock.internal.ingest.kafka;

import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_OAUTHBEARER_CLIENT_ID;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_OAUTHBEARER_CLIENT_SECRET;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_OAUTHBEARER_EXTENSIONS;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_OAUTHBEARER_SCOPE;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL;
import static dev.penstock.spi.ErrorCode.AUTHENTICATION_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.penstock.PenstockException;
import dev.penstock.internal.format.schema.BoundedHttp;
import dev.penstock.internal.ingest.config.ClientSettings;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.jspecify.annotations.Nullable;

/** Gets one client's tokens by OAuth's client credentials grant. No error quotes an answer, which may hold one. */
final class OAuthTokenSource {
    private static final BoundedHttp HTTP = new BoundedHttp();
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final long DEFAULT_LIFETIME_SECONDS = 300;
    private static final long LONGEST_LIFETIME_SECONDS = 86_400;

    private final ClientSettings settings;
    private final AtomicReference<@Nullable OAuthBearerToken> first;

    /** Fetches the first token now: Kafka asks under a lock that all clients share, and would lose a failure's text. */
    OAuthTokenSource(ClientSettings settings) {
        this.settings = settings;
        this.first = new AtomicReference<>(fetch(settings));
    }

    OAuthBearerToken next() {
        return Objects.requireNonNullElseGet(first.getAndSet(null), () -> fetch(settings));
    }

    Map<String, String> extensions() {
        return settings.find(SASL_OAUTHBEARER_EXTENSIONS).stream()
                .flatMap(pairs -> Arrays.stream(pairs.split(",", -1)))
                .map(pair -> pair.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0].strip(), pair -> pair[1].strip(), (earlier, later) -> later));
    }

    private static OAuthBearerToken fetch(ClientSettings settings) {
        String url = KafkaCredentialReader.require(settings, SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL);
        String client = KafkaCredentialReader.require(settings, SASL_OAUTHBEARER_CLIENT_ID);
        String login = client + ":" + KafkaCredentialReader.require(settings, SASL_OAUTHBEARER_CLIENT_SECRET);
        String form = "grant_type=client_credentials"
                + settings.find(SASL_OAUTHBEARER_SCOPE)
                        .map(scope -> "&scope=" + URLEncoder.encode(scope, UTF_8))
                        .orElse("");
        long startMillis = System.currentTimeMillis();
        HttpResponse<byte[]> response = HTTP.send(
                HttpRequest.newBuilder(URI.create(url))
                        .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)))
                        .header("Content-Type", "application/x-www-form-urlencoded")
                        .header("Accept", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString(form))
                        .build(),
                "token endpoint at " + url);
        JsonNode answer = parse(response.body());
        String token = answer.path("access_token").asText();
        if (response.statusCode() != 200 || !token.matches("[\\w.~+/-]+=*")) {
            String reason = answer.path("error").asText();
            throw new PenstockException(
                    AUTHENTICATION_FAILED,
                    "The token endpoint at %s answered %d%s and gave no token. Check the client's id, secret and scope"
                            .formatted(
                                    url,
                                    response.statusCode(),
                                    reason.matches("(invalid|unauthorized|unsupported)_[a-z_]{1,20}")
                                            ? " (" + reason + ")"
                                            : ""));
        }
        long seconds = answer.path("expires_in").asLong(DEFAULT_LIFETIME_SECONDS);
        return new Token(
                token,
                client,
                startMillis,
                startMillis + 1000 * Math.max(1, Math.min(seconds, LONGEST_LIFETIME_SECONDS)));
    }

    private static JsonNode parse(byte[] body) {
        try {
            return JSON.readTree(body);
        } catch (IOException e) {
            return MissingNode.getInstance();
        }
    }

    /** In Kafka's interface, a token's lifetime is the time at which it expires. */
    private record Token(String value, String principalName, Long startTimeMs, long lifetimeMs)
            implements OAuthBearerToken {
        @Override
        public Set<String> scope() {
            return Set.of();
        }

        @Override
        public String toString() {
            return "The token of " + principalName;
        }
    }
}

package dev.penstock.server.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.hash.Hashing;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.security.Provider;
import java.security.Security;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.SaslException;
import javax.security.sasl.SaslServer;
import javax.security.sasl.SaslServerFactory;
import org.apache.kafka.common.errors.SaslAuthenticationException;

/**
 * Stands in for AWS on loopback. It lets the brokers of this JVM take the mechanism AWS_MSK_IAM, whose signature it checks by
 * the rules of Signature Version 4, and it answers STS's AssumeRole. The secret of a key is its id followed by "-hush".
 */
public final class FakeAws implements AutoCloseable {
    public static final String REGION = "eu-west-1";
    public static final String ROLE = "arn:aws:iam::123456789012:role/reader";
    public static final String EXTERNAL_ID = "tenant-7";
    public static final String ROLE_KEY = "ASSUMED";

    private static final String MECHANISM = "AWS_MSK_IAM";

    private final Set<String> admitted = ConcurrentHashMap.newKeySet();
    private final Provider provider = new MskProvider();
    private final HttpServer sts;

    public FakeAws() throws IOException {
        sts = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        sts.createContext("/", FakeAws::assumeRole);
        sts.start();
        Security.addProvider(provider);
    }

    public String stsUrl() {
        return "http://127.0.0.1:" + sts.getAddress().getPort();
    }

    /** The ids of the keys that have logged in to a broker. */
    public Set<String> admitted() {
        return admitted;
    }

    private static void assumeRole(HttpExchange exchange) throws IOException {
        String form = URLDecoder.decode(new String(exchange.getRequestBody().readAllBytes(), UTF_8), UTF_8);
        boolean isAllowed =
                List.of(form.split("&")).containsAll(List.of("RoleArn=" + ROLE, "ExternalId=" + EXTERNAL_ID));
        String answer = isAllowed
                ? """
                <AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>%s</AccessKeyId>
                <SecretAccessKey>%1$s-hush</SecretAccessKey><SessionToken>token-hush</SessionToken><Expiration>%s</Expiration>
                </Credentials></AssumeRoleResult></AssumeRoleResponse>""".formatted(ROLE_KEY, Instant.now().plusSeconds(3600))
                : "<ErrorResponse><Error><Code>AccessDenied</Code><Message>The role cannot be assumed</Message></Error></ErrorResponse>";
        try (exchange) {
            exchange.sendResponseHeaders(isAllowed ? 200 : 403, 0);
            exchange.getResponseBody().write(answer.getBytes(UTF_8));
        }
    }

    /** Returns the id of the key that has signed the request. */
    private static String verify(JsonNode request) {
        String[] credential = request.path("x-amz-credential").asText().split("/", 2);
        String date = request.path("x-amz-date").asText();
        String scope = date.substring(0, 8) + "/" + REGION + "/kafka-cluster/aws4_request";
        String query = Stream.of("Algorithm", "Credential", "Date", "Expires", "Security-Token", "SignedHeaders")
                .map(name -> "X-Amz-" + name)
                .filter(name -> request.has(name.toLowerCase(Locale.ROOT)))
                .map(name -> "&" + name + "="
                        + URLEncoder.encode(
                                request.get(name.toLowerCase(Locale.ROOT)).asText(), UTF_8))
                .collect(Collectors.joining("", "Action=kafka-cluster%3AConnect", ""));
        String canonical = String.join(
                "\n", "GET", "/", query, "host:" + request.path("host").asText(), "", "host", sha256(""));
        byte[] key = ("AWS4" + credential[0] + "-hush").getBytes(UTF_8);
        for (String step : scope.split("/", -1)) {
            key = Hashing.hmacSha256(key).hashString(step, UTF_8).asBytes();
        }
        String signed = String.join("\n", "AWS4-HMAC-SHA256", date, scope, sha256(canonical));
        String signature = Hashing.hmacSha256(key).hashString(signed, UTF_8).toString();
        if (!signature.equals(request.path("x-amz-signature").asText())) {
            throw new SaslAuthenticationException("Access denied");
        }
        return credential[0];
    }

    private static String sha256(String text) {
        return Hashing.sha256().hashString(text, UTF_8).toString();
    }

    @Override
    public void close() {
        Security.removeProvider(provider.getName());
        sts.stop(0);
    }

    private final class MskProvider extends Provider implements SaslServerFactory {
        private static final long serialVersionUID = 1;

        MskProvider() {
            super("FakeMsk", "1", "The broker's side of " + MECHANISM);
            putService(
                    new Provider.Service(
                            this, "SaslServerFactory", MECHANISM, getClass().getName(), null, null) {
                        @Override
                        public Object newInstance(Object parameter) {
                            return MskProvider.this;
                        }
                    });
        }

        @Override
        public SaslServer createSaslServer(
                String mechanism, String protocol, String host, Map<String, ?> properties, CallbackHandler handler) {
            return new Login();
        }

        @Override
        public String[] getMechanismNames(Map<String, ?> properties) {
            return new String[] {MECHANISM};
        }
    }

    private final class Login implements SaslServer {
        private String key;

        @Override
        public byte[] evaluateResponse(byte[] response) throws SaslException {
            try {
                key = verify(new ObjectMapper().readTree(response));
            } catch (IOException e) {
                throw new SaslException("The request is not JSON", e);
            }
            admitted.add(key);
            return "{\"version\":\"2020_10_22\",\"request-id\":\"1\"}".getBytes(UTF_8);
        }

        @Override
        public boolean isComplete() {
            return key != null;
        }

        @Override
        public String getAuthorizationID() {
            return key;
        }

        @Override
        public String getMechanismName() {
            return MECHANISM;
        }

        @Override
        public Object getNegotiatedProperty(String name) {
            return null;
        }

        @Override
        public byte[] unwrap(byte[] incoming, int offset, int length) {
            throw new IllegalStateException("The mechanism has no security layer");
        }

        @Override
        public byte[] wrap(byte[] outgoing, int offset, int length) {
            throw new IllegalStateException("The mechanism has no security layer");
        }

        @Override
        public void dispose() {}
    }
}

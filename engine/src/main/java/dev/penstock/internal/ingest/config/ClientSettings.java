package dev.penstock.internal.ingest.config;

import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_MECHANISM;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_OAUTHBEARER_CLIENT_ID;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_OAUTHBEARER_CLIENT_SECRET;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_PASSWORD;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_USERNAME;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SECURITY_PROTOCOL;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** How one of a table's clients connects, from the config, a collection and the table itself. */
public record ClientSettings(Map<KafkaPropertyKey, String> values) {
    static final Set<String> SERVER_MECHANISMS = Set.of("GSSAPI", "AWS_MSK_IAM");

    public ClientSettings {
        values = Map.copyOf(values);
    }

    /** Later sources win. */
    static ClientSettings of(List<Map<String, String>> sources, ClientRole role, List<String> topics) {
        return new ClientSettings(sources.stream()
                .flatMap(ClientProperty::of)
                .filter(entry -> entry.appliesTo(role, topics))
                .collect(Collectors.toMap(ClientProperty::key, ClientProperty::value, (earlier, later) -> later)));
    }

    public Optional<String> find(KafkaPropertyKey key) {
        return Optional.ofNullable(values.get(key));
    }

    /** Whether the value is given, or a file that holds it. */
    public boolean has(KafkaPropertyKey key) {
        return values.containsKey(key) || path(key).isPresent();
    }

    /** Of the file that holds a key's value. */
    public Optional<String> path(KafkaPropertyKey key) {
        return key.location().flatMap(location -> find(location).filter(location::isPath));
    }

    public String protocol() {
        return values.getOrDefault(SECURITY_PROTOCOL, "PLAINTEXT");
    }

    public boolean usesTls() {
        return protocol().endsWith("SSL");
    }

    public boolean usesSasl() {
        return protocol().startsWith("SASL");
    }

    public boolean usesTokens() {
        return usesSasl() && "OAUTHBEARER".equals(values.get(SASL_MECHANISM));
    }

    /** Whether the client logs in as the server itself, by Kerberos or by AWS's IAM, with nothing that SQL could give. */
    boolean usesServerIdentity() {
        return usesSasl()
                && find(SASL_MECHANISM).filter(SERVER_MECHANISMS::contains).isPresent();
    }

    /** Whether the protocol and the mechanism have any use for a credential. */
    boolean uses(KafkaPropertyKey credential) {
        return switch (credential) {
            case SASL_USERNAME, SASL_PASSWORD -> usesSasl() && !usesTokens() && !usesServerIdentity();
            case SASL_OAUTHBEARER_CLIENT_ID, SASL_OAUTHBEARER_CLIENT_SECRET -> usesTokens();
            default -> usesTls();
        };
    }

    /** Without the values, which may be secret. */
    @Override
    public String toString() {
        return values.keySet().toString();
    }
}

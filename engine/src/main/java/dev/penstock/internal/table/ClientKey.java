package dev.penstock.internal.table;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.internal.error.ErrorCode.UNKNOWN_SETTING;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.error.Suggestions;
import dev.penstock.internal.setting.Setting;
import dev.penstock.internal.type.Quoting;
import java.net.URI;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** All that a Kafka client can be told, under librdkafka's names. None of these names a class or holds JAAS text. */
public enum ClientKey {
    SECURITY_PROTOCOL(Use.CHANNEL, oneOf("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")),
    SASL_MECHANISM(Use.CHANNEL, oneOf("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER")),
    SSL_CA_PEM(Use.CHANNEL, UnaryOperator.identity()),
    SSL_ENDPOINT_IDENTIFICATION_ALGORITHM(Use.CHANNEL, oneOf("https", "none")),
    SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL(Use.CHANNEL, ClientKey::url),
    SASL_OAUTHBEARER_SCOPE(Use.CHANNEL, ClientKey::line),
    SASL_OAUTHBEARER_EXTENSIONS(Use.CHANNEL, ClientKey::pairs),

    SASL_USERNAME(Use.CREDENTIAL, ClientKey::line),
    SASL_PASSWORD(Use.CREDENTIAL, ClientKey::line),
    SASL_OAUTHBEARER_CLIENT_ID(Use.CREDENTIAL, ClientKey::line),
    SASL_OAUTHBEARER_CLIENT_SECRET(Use.CREDENTIAL, ClientKey::line),
    SSL_CERTIFICATE_PEM(Use.CREDENTIAL, UnaryOperator.identity()),
    SSL_KEY_PEM(Use.CREDENTIAL, UnaryOperator.identity()),
    SSL_KEY_PASSWORD(Use.CREDENTIAL, ClientKey::line),

    SSL_CA_LOCATION(Use.OPERATOR, ClientKey::line),
    SSL_CERTIFICATE_LOCATION(Use.OPERATOR, ClientKey::line),
    SSL_KEY_LOCATION(Use.OPERATOR, ClientKey::line),
    SASL_PASSWORD_LOCATION(Use.OPERATOR, ClientKey::line),
    SASL_OAUTHBEARER_CLIENT_SECRET_LOCATION(Use.OPERATOR, ClientKey::line),
    ALLOWED_BROKERS(Use.OPERATOR, ClientKey::line),
    ALLOWED_TOKEN_ENDPOINTS(Use.OPERATOR, ClientKey::line),

    CLIENT_RACK(Use.CONSUMER, ClientKey::line),
    AUTO_OFFSET_RESET(Use.CONSUMER, ClientKey::start),
    ISOLATION_LEVEL(Use.CONSUMER, oneOf("read_committed", "read_uncommitted")),
    SESSION_TIMEOUT_MS(Use.CONSUMER, between(1000, 3_600_000)),
    HEARTBEAT_INTERVAL_MS(Use.CONSUMER, between(100, 3_600_000)),
    MAX_POLL_INTERVAL_MS(Use.CONSUMER, between(1000, 86_400_000)),
    FETCH_MIN_BYTES(Use.CONSUMER, between(1, 100_000_000)),
    FETCH_MAX_BYTES(Use.CONSUMER, between(1, 1 << 30)),
    FETCH_MAX_WAIT_MS(Use.CONSUMER, between(1, 20_000)),
    MAX_PARTITION_FETCH_BYTES(Use.CONSUMER, between(1, 1 << 30)),

    MAX_REQUEST_SIZE(Use.PRODUCER, between(1000, 1 << 30)),
    DELIVERY_TIMEOUT_MS(Use.PRODUCER, between(1000, 86_400_000)),
    LINGER_MS(Use.PRODUCER, between(0, 900_000)),
    BATCH_SIZE(Use.PRODUCER, between(1, 16 << 20)),
    COMPRESSION_TYPE(Use.PRODUCER, oneOf("none", "gzip", "snappy", "lz4", "zstd")),

    METADATA_MAX_AGE_MS(Use.ANY_CLIENT, between(100, 86_400_000)),
    CONNECTIONS_MAX_IDLE_MS(Use.ANY_CLIENT, between(1000, Integer.MAX_VALUE)),
    RECONNECT_BACKOFF_MS(Use.ANY_CLIENT, between(10, 3_600_000)),
    RECONNECT_BACKOFF_MAX_MS(Use.ANY_CLIENT, between(10, 3_600_000)),

    ACKS(Use.NEEDLESS, oneOf("all", "-1")),
    SASL_OAUTHBEARER_METHOD(Use.NEEDLESS, oneOf("oidc")),
    ENABLE_SSL_CERTIFICATE_VERIFICATION(Use.NEEDLESS, oneOf("true", "1")),
    DEBUG(Use.NEEDLESS, ClientKey::line),
    STATISTICS_INTERVAL_MS(Use.NEEDLESS, ClientKey::line),
    QUEUED_MIN_MESSAGES(Use.NEEDLESS, ClientKey::line),
    QUEUED_MAX_MESSAGES_KBYTES(Use.NEEDLESS, ClientKey::line);

    public enum Use {
        /** Decides who gets the credentials, and in what form. */
        CHANNEL,
        CREDENTIAL,
        /** Only the server's config may give it. */
        OPERATOR,
        CONSUMER,
        PRODUCER,
        ANY_CLIENT,
        /** Tunes librdkafka's internals, or asks for what always happens. */
        NEEDLESS
    }

    private static final Map<String, ClientKey> BY_NAME = byName();

    private final Use use;

    @SuppressWarnings("ImmutableEnumChecker") // No parser has state.
    private final UnaryOperator<String> parser;

    ClientKey(Use use, UnaryOperator<String> parser) {
        this.use = use;
        this.parser = parser;
    }

    private static Map<String, ClientKey> byName() {
        Map<String, ClientKey> keys = new HashMap<>(Map.of(
                "sasl_mechanisms", SASL_MECHANISM,
                "fetch_wait_max_ms", FETCH_MAX_WAIT_MS,
                "fetch_message_max_bytes", MAX_PARTITION_FETCH_BYTES,
                "message_max_bytes", MAX_REQUEST_SIZE,
                "message_timeout_ms", DELIVERY_TIMEOUT_MS,
                "queue_buffering_max_ms", LINGER_MS,
                "compression_codec", COMPRESSION_TYPE,
                "request_required_acks", ACKS,
                "topic_metadata_refresh_interval_ms", METADATA_MAX_AGE_MS));
        Arrays.stream(values()).forEach(key -> keys.put(key.toString(), key));
        return Map.copyOf(keys);
    }

    static Optional<ClientKey> find(String name) {
        return Optional.ofNullable(BY_NAME.get(name));
    }

    static ClientKey named(String name) {
        return find(name)
                .orElseThrow(() -> new PenstockException(
                        UNKNOWN_SETTING,
                        "Kafka's client property " + Quoting.name(name) + " is unknown or not allowed"
                                + Suggestions.hint(name, BY_NAME.keySet())));
    }

    public Use use() {
        return use;
    }

    /** Whether it is also a setting of a table, after {@code kafka_}. */
    boolean isSetting() {
        return use == Use.CHANNEL || use == Use.CREDENTIAL || use == Use.OPERATOR;
    }

    /** The key that names a file with this one's value. */
    public Optional<ClientKey> location() {
        return find(toString().replace("_pem", "") + "_location");
    }

    /** An error does not quote the text, which may be secret. */
    String parse(String text) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new PenstockException(BAD_ARGUMENTS, this + " must be " + e.getMessage(), e);
        }
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    private static UnaryOperator<String> oneOf(String... words) {
        return text -> Arrays.stream(words)
                .filter(text::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(String.join(" or ", words)));
    }

    private static UnaryOperator<String> between(long minimum, long maximum) {
        return Setting.number("", minimum, minimum, maximum).parser().andThen(String::valueOf)::apply;
    }

    private static String line(String text) {
        if (text.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException("one line, without control characters");
        }
        return text;
    }

    private static String pairs(String text) {
        if (!Arrays.stream(text.split(",", -1)).allMatch(pair -> pair.matches(" *[A-Za-z]+=[ -~]+"))) {
            throw new IllegalArgumentException("pairs of the form name=value, separated by commas");
        }
        return text;
    }

    private static String url(String text) {
        if (!text.matches("https?://([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:]+])(:[0-9]{1,5})?(/[\\w.~/?&=:+-]*)?")
                || URI.create(text).getHost() == null) {
            throw new IllegalArgumentException("an http or https URL without credentials");
        }
        return text;
    }

    private static String start(String text) {
        return switch (text) {
            case "earliest", "smallest", "beginning" -> "earliest";
            case "latest", "largest", "end" -> "latest";
            default -> throw new IllegalArgumentException("earliest or latest");
        };
    }
}

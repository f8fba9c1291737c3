package dev.penstock.internal.ingest.config;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.UNKNOWN_SETTING;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.spi.SqlQuoting;
import java.net.URI;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** All that a Kafka client can be told, under librdkafka's names. None of these names a class or holds JAAS text. */
public enum KafkaPropertyKey {
    SECURITY_PROTOCOL(Use.CHANNEL, oneOf("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")),
    SASL_MECHANISM(
            Use.CHANNEL, oneOf("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "GSSAPI", "AWS_MSK_IAM")),
    SSL_CA_PEM(Use.CHANNEL, UnaryOperator.identity()),
    SSL_ENDPOINT_IDENTIFICATION_ALGORITHM(Use.CHANNEL, oneOf("https", "none")),
    SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL(Use.CHANNEL, KafkaPropertyKey::url),
    SASL_OAUTHBEARER_SCOPE(Use.CHANNEL, KafkaPropertyKey::line),
    SASL_OAUTHBEARER_EXTENSIONS(Use.CHANNEL, KafkaPropertyKey::pairs),

    SASL_USERNAME(Use.CREDENTIAL, KafkaPropertyKey::line),
    SASL_PASSWORD(Use.CREDENTIAL, KafkaPropertyKey::line),
    SASL_OAUTHBEARER_CLIENT_ID(Use.CREDENTIAL, KafkaPropertyKey::line),
    SASL_OAUTHBEARER_CLIENT_SECRET(Use.CREDENTIAL, KafkaPropertyKey::line),
    SSL_CERTIFICATE_PEM(Use.CREDENTIAL, UnaryOperator.identity()),
    SSL_KEY_PEM(Use.CREDENTIAL, UnaryOperator.identity()),
    SSL_KEY_PASSWORD(Use.CREDENTIAL, KafkaPropertyKey::line),

    SSL_CA_LOCATION(Use.OPERATOR, KafkaPropertyKey::line),
    SSL_CERTIFICATE_LOCATION(Use.OPERATOR, KafkaPropertyKey::line),
    SSL_KEY_LOCATION(Use.OPERATOR, KafkaPropertyKey::line),
    SASL_PASSWORD_LOCATION(Use.OPERATOR, KafkaPropertyKey::line),
    SASL_OAUTHBEARER_CLIENT_SECRET_LOCATION(Use.OPERATOR, KafkaPropertyKey::line),
    SASL_KERBEROS_PRINCIPAL(Use.OPERATOR, KafkaPropertyKey::line),
    SASL_KERBEROS_KEYTAB(Use.OPERATOR, KafkaPropertyKey::line),
    SASL_KERBEROS_SERVICE_NAME(Use.OPERATOR, KafkaPropertyKey::line),
    SASL_AWS_PROFILE(Use.OPERATOR, KafkaPropertyKey::line),
    SASL_AWS_ROLE_ARN(Use.OPERATOR, KafkaPropertyKey::line),
    SASL_AWS_ROLE_EXTERNAL_ID(Use.OPERATOR, KafkaPropertyKey::line),
    SASL_AWS_STS_REGION(Use.OPERATOR, KafkaPropertyKey::line),
    ALLOWED_BROKERS(Use.OPERATOR, KafkaPropertyKey::line),
    ALLOWED_TOKEN_ENDPOINTS(Use.OPERATOR, KafkaPropertyKey::line),

    CLIENT_RACK(Use.CONSUMER, KafkaPropertyKey::line),
    AUTO_OFFSET_RESET(Use.CONSUMER, KafkaPropertyKey::start),
    ISOLATION_LEVEL(Use.CONSUMER, oneOf("read_committed", "read_uncommitted")),
    SESSION_TIMEOUT_MS(Use.CONSUMER, between(1000, 3_600_000)),
    HEARTBEAT_INTERVAL_MS(Use.CONSUMER, between(100, 3_600_000)),
    MAX_POLL_INTERVAL_MS(Use.CONSUMER, between(1000, 86_400_000)),
    FETCH_MIN_BYTES(Use.CONSUMER, between(1, 100_000_000)),
    FETCH_MAX_BYTES(Use.CONSUMER, between(1, 1 << 30)),
    FETCH_MAX_WAIT_MS(Use.CONSUMER, between(1, 20_000)),
    MAX_PARTITION_FETCH_BYTES(Use.CONSUMER, between(1, 1 << 30)),

    PARTITION_ASSIGNMENT_STRATEGY(Use.INTERPRETED, KafkaPropertyKey::strategies),
    MAX_REQUEST_SIZE(Use.PRODUCER, between(1000, 1 << 30)),
    DELIVERY_TIMEOUT_MS(Use.PRODUCER, between(1000, 86_400_000)),
    LINGER_MS(Use.PRODUCER, between(0, 900_000)),
    BATCH_SIZE(Use.PRODUCER, between(1, 16 << 20)),
    COMPRESSION_TYPE(Use.PRODUCER, oneOf("none", "gzip", "snappy", "lz4", "zstd")),

    COMPRESSION_LEVEL(Use.INTERPRETED, between(-1, 12)),
    PARTITIONER(Use.INTERPRETED, oneOf("consistent_random", "consistent", "murmur2_random", "murmur2", "random")),
    ENABLE_IDEMPOTENCE(Use.PRODUCER, KafkaPropertyKey::flag),
    REQUEST_TIMEOUT_MS(Use.PRODUCER, between(1, 900_000)),
    RETRY_BACKOFF_MS(Use.PRODUCER, between(1, 300_000)),
    RETRY_BACKOFF_MAX_MS(Use.PRODUCER, between(1, 300_000)),
    CLIENT_ID(Use.INTERPRETED, KafkaPropertyKey::line),
    CLIENT_DNS_LOOKUP(Use.ANY_CLIENT, oneOf("use_all_dns_ips", "resolve_canonical_bootstrap_servers_only")),
    SEND_BUFFER_BYTES(Use.ANY_CLIENT, orUnset(between(1, 100_000_000))),
    RECEIVE_BUFFER_BYTES(Use.ANY_CLIENT, orUnset(between(1, 100_000_000))),
    SOCKET_CONNECTION_SETUP_TIMEOUT_MS(Use.ANY_CLIENT, between(1000, Integer.MAX_VALUE)),
    METADATA_MAX_AGE_MS(Use.ANY_CLIENT, between(100, 86_400_000)),
    CONNECTIONS_MAX_IDLE_MS(Use.ANY_CLIENT, orUnset(between(1000, Integer.MAX_VALUE))),
    RECONNECT_BACKOFF_MS(Use.ANY_CLIENT, between(10, 3_600_000)),
    RECONNECT_BACKOFF_MAX_MS(Use.ANY_CLIENT, between(10, 3_600_000)),

    ACKS(Use.NEEDLESS, oneOf("all", "-1")),
    SASL_OAUTHBEARER_METHOD(Use.NEEDLESS, oneOf("oidc")),
    ENABLE_SSL_CERTIFICATE_VERIFICATION(Use.NEEDLESS, oneOf("true", "1")),
    GROUP_PROTOCOL(Use.NEEDLESS, oneOf("classic")),

    // Any value of these is accepted. They tune librdkafka's logging, sockets, queues, retries and calls of kinit, or
    // its own storing of offsets, which ClickHouse turns off too.
    DEBUG,
    LOG_LEVEL,
    LOG_QUEUE,
    LOG_THREAD_NAME,
    LOG_CONNECTION_CLOSE,
    STATISTICS_INTERVAL_MS,
    ENABLE_METRICS_PUSH,
    SASL_KERBEROS_KINIT_CMD,
    SASL_KERBEROS_MIN_TIME_BEFORE_RELOGIN,
    API_VERSION_REQUEST,
    API_VERSION_REQUEST_TIMEOUT_MS,
    API_VERSION_FALLBACK_MS,
    BROKER_VERSION_FALLBACK,
    SOCKET_KEEPALIVE_ENABLE,
    SOCKET_NAGLE_DISABLE,
    SOCKET_TIMEOUT_MS,
    SOCKET_BLOCKING_MAX_MS,
    SOCKET_MAX_FAILS,
    BROKER_ADDRESS_TTL,
    BROKER_ADDRESS_FAMILY,
    RECONNECT_BACKOFF_JITTER_MS,
    TOPIC_METADATA_REFRESH_FAST_INTERVAL_MS,
    TOPIC_METADATA_REFRESH_FAST_CNT,
    TOPIC_METADATA_REFRESH_SPARSE,
    TOPIC_METADATA_PROPAGATION_MAX_MS,
    METADATA_REQUEST_TIMEOUT_MS,
    METADATA_RECOVERY_STRATEGY,
    COORDINATOR_QUERY_INTERVAL_MS,
    ALLOW_AUTO_CREATE_TOPICS,
    QUEUED_MIN_MESSAGES,
    QUEUED_MAX_MESSAGES_KBYTES,
    RECEIVE_MESSAGE_MAX_BYTES,
    FETCH_ERROR_BACKOFF_MS,
    FETCH_QUEUE_BACKOFF_MS,
    MAX_POLL_RECORDS,
    CHECK_CRCS,
    ENABLE_PARTITION_EOF,
    ENABLE_AUTO_COMMIT,
    AUTO_COMMIT_ENABLE,
    AUTO_COMMIT_INTERVAL_MS,
    ENABLE_AUTO_OFFSET_STORE,
    OFFSET_STORE_METHOD,
    RETRIES,
    MESSAGE_SEND_MAX_RETRIES,
    MAX_IN_FLIGHT,
    MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION,
    QUEUE_BUFFERING_MAX_MESSAGES,
    QUEUE_BUFFERING_MAX_KBYTES,
    QUEUE_BUFFERING_BACKPRESSURE_THRESHOLD,
    BATCH_NUM_MESSAGES,
    MESSAGE_COPY_MAX_BYTES,
    STICKY_PARTITIONING_LINGER_MS,
    DELIVERY_REPORT_ONLY_ERROR;

    public enum Use {
        /** Decides who gets the credentials, and in what form. */
        CHANNEL,
        CREDENTIAL,
        /** Only the server's config may give it. */
        OPERATOR,
        CONSUMER,
        PRODUCER,
        ANY_CLIENT,
        /** Our own code acts on it, and does not hand it to the client as it is. */
        INTERPRETED,
        /** Tunes librdkafka's internals, or asks for what always happens. */
        NEEDLESS
    }

    private static final Map<String, KafkaPropertyKey> BY_NAME = byName();

    private final Use use;

    @SuppressWarnings("ImmutableEnumChecker") // No parser has state.
    private final UnaryOperator<String> parser;

    KafkaPropertyKey() {
        this(Use.NEEDLESS, KafkaPropertyKey::line);
    }

    KafkaPropertyKey(Use use, UnaryOperator<String> parser) {
        this.use = use;
        this.parser = parser;
    }

    private static Map<String, KafkaPropertyKey> byName() {
        Map<String, KafkaPropertyKey> keys = new HashMap<>(Map.of(
                "sasl_mechanisms", SASL_MECHANISM,
                "fetch_wait_max_ms", FETCH_MAX_WAIT_MS,
                "fetch_message_max_bytes", MAX_PARTITION_FETCH_BYTES,
                "message_max_bytes", MAX_REQUEST_SIZE,
                "message_timeout_ms", DELIVERY_TIMEOUT_MS,
                "queue_buffering_max_ms", LINGER_MS,
                "compression_codec", COMPRESSION_TYPE,
                "request_required_acks", ACKS,
                "topic_metadata_refresh_interval_ms", METADATA_MAX_AGE_MS));
        keys.put("socket_send_buffer_bytes", SEND_BUFFER_BYTES);
        keys.put("socket_receive_buffer_bytes", RECEIVE_BUFFER_BYTES);
        Arrays.stream(values()).forEach(key -> keys.put(key.toString(), key));
        return Map.copyOf(keys);
    }

    static Optional<KafkaPropertyKey> find(String name) {
        return Optional.ofNullable(BY_NAME.get(name));
    }

    static KafkaPropertyKey named(String name) {
        return find(name)
                .orElseThrow(() -> new PenstockException(
                        UNKNOWN_SETTING,
                        "Kafka's client property " + SqlQuoting.name(name) + " is unknown or not allowed"
                                + advice(name)));
    }

    private static String advice(String name) {
        return switch (name) {
            case "bootstrap_servers", "metadata_broker_list" -> ". Give kafka_broker_list";
            case "group_id" -> ". Give kafka_group_name";
            case "ssl_keystore_location", "ssl_keystore_password" -> ". Give the certificate and its key as PEM";
            default -> Suggestions.hint(name, BY_NAME.keySet());
        };
    }

    public Use use() {
        return use;
    }

    /** Whether it is also a setting of a table, after {@code kafka_}. */
    boolean isSetting() {
        return use == Use.CHANNEL || use == Use.CREDENTIAL || use == Use.OPERATOR;
    }

    /** The key that names a file with this one's value. */
    public Optional<KafkaPropertyKey> location() {
        return find(toString().replace("_pem", "") + "_location");
    }

    /** Whether a value of this key is the path of a file. librdkafka's {@code probe} stands for the system's CAs. */
    boolean isPath(String value) {
        return (toString().endsWith("_location") || this == SASL_KERBEROS_KEYTAB)
                && !(this == SSL_CA_LOCATION && value.equals("probe"));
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

    /** librdkafka's 0 turns a limit off or leaves a size to the system, as the Java client's -1 does. */
    private static UnaryOperator<String> orUnset(UnaryOperator<String> parser) {
        return text -> text.equals("0") || text.equals("-1") ? "-1" : parser.apply(text);
    }

    private static String flag(String text) {
        String word = oneOf("true", "false", "1", "0").apply(text);
        return String.valueOf(word.equals("true") || word.equals("1"));
    }

    private static String strategies(String text) {
        return Arrays.stream(text.split(",", -1))
                .map(String::strip)
                .map(oneOf("range", "roundrobin", "cooperative-sticky"))
                .collect(Collectors.joining(","));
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

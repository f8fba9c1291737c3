package dev.penstock.internal.ingest.kafka;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.ingest.client.PollInterval;
import dev.penstock.internal.ingest.config.ClientRole;
import dev.penstock.internal.ingest.config.ClientSettings;
import dev.penstock.internal.ingest.config.KafkaPropertyKey;
import dev.penstock.internal.ingest.config.KafkaSettings;
import dev.penstock.internal.ingest.config.KafkaTable;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.clients.consumer.RoundRobinAssignor;
import org.apache.kafka.common.IsolationLevel;

/** How Kafka's clients are set up for a table. */
final class ClientProperties {
    /** How long any one call to Kafka may take. */
    static final Duration DEADLINE = Duration.ofSeconds(5);

    private ClientProperties() {}

    static Map<String, Object> admin(KafkaTable table, ClientRole role) {
        Map<String, Object> properties = connection(table, role, table.clientId(role));
        properties.put(CommonClientConfigs.REQUEST_TIMEOUT_MS_CONFIG, (int) DEADLINE.toMillis());
        return properties;
    }

    static Map<String, Object> consumer(KafkaTable table, UUID storeId, int index, PollInterval polling) {
        Map<String, Object> properties = connection(
                table,
                ClientRole.CONSUMER,
                table.clientId(ClientRole.CONSUMER) + (table.consumerCount() > 1 ? "-" + index : ""));
        properties.put(ConsumerConfig.GROUP_ID_CONFIG, table.group());
        // Only in the classic protocol does a static member replace its dead self at once.
        properties.put(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");
        properties.put(
                ConsumerConfig.GROUP_INSTANCE_ID_CONFIG,
                instancePrefix(storeId) + table.table().id() + "-" + index);
        // Both are eager, and both are among ClickHouse's, so that the two can share a group during a move.
        properties.put(
                ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG,
                prefersRange(table)
                        ? List.of(RangeAssignor.class, RoundRobinAssignor.class)
                        : List.of(RoundRobinAssignor.class, RangeAssignor.class));
        properties.putIfAbsent(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
        long sessionMillis = Long.parseLong(String.valueOf(properties.get(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG)));
        properties.putIfAbsent(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, (int)
                Math.min(polling.heartbeat().toMillis(), sessionMillis / 3));
        properties.put(
                ConsumerConfig.RETRY_BACKOFF_MS_CONFIG, Math.min(polling.retry().toMillis(), sessionMillis / 3));
        properties.put(
                ConsumerConfig.RETRY_BACKOFF_MAX_MS_CONFIG,
                Math.max(1000, polling.retry().toMillis()));
        properties.putIfAbsent(
                ConsumerConfig.METADATA_MAX_AGE_CONFIG, polling.metadata().toMillis());
        properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, isolation(table).toString());
        properties.put(
                ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
                table.settings().get(KafkaSettings.POLL_BATCH_SIZE).intValue());
        // The broker answers as soon as it has a message, so a shorter wait would gain nothing. It would only keep an
        // idle table busy, or end while the consumer sleeps.
        Duration fetchWait = table.pollTimeout()
                .filter(unused -> polling.idleSleep().isZero())
                .orElse(polling.fetch());
        properties.putIfAbsent(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, (int)
                Math.max(100, Math.min(polling.fetch().toMillis(), fetchWait.toMillis())));
        properties.computeIfPresent(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, (key, given) -> (int) Math.max(
                Long.parseLong(given.toString()), 3 * polling.idleSleep().toMillis()));
        properties.putIfAbsent(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 2 << 20);
        MemoryBudget share =
                polling.equals(PollInterval.RESPONSIVE) ? MemoryBudget.FETCH : MemoryBudget.FETCH_AMONG_MANY;
        properties.putIfAbsent(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, (int) Math.max(1 << 20, share.bytes()));
        properties.putIfAbsent(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
        return properties;
    }

    /** How the static id of each consumer that keeps its positions in this store starts. */
    static String instancePrefix(UUID storeId) {
        return "penstock-" + storeId + "-";
    }

    /** A cooperative strategy in the list is passed over, since a consumer gives up all its partitions at a rebalance. */
    private static boolean prefersRange(KafkaTable table) {
        return table.client(ClientRole.CONSUMER)
                .find(KafkaPropertyKey.PARTITION_ASSIGNMENT_STRATEGY)
                .filter(strategies -> strategies.matches("(cooperative-sticky,)*range.*"))
                .isPresent();
    }

    static IsolationLevel isolation(KafkaTable table) {
        return table.client(ClientRole.CONSUMER)
                .find(KafkaPropertyKey.ISOLATION_LEVEL)
                .map(level -> IsolationLevel.valueOf(level.toUpperCase(Locale.ROOT)))
                .orElse(IsolationLevel.READ_COMMITTED);
    }

    /**
     * The properties that every client has: brokers, login and the user's tuning. Callers add their defaults with
     * putIfAbsent, so that the user's values win. This reads files, and may wait for a token or a broker.
     */
    private static Map<String, Object> connection(KafkaTable table, ClientRole role, String clientId) {
        table.requireSecrets();
        ClientSettings settings = table.client(role);
        Map<String, Object> properties = security(settings);
        if (!settings.usesTls()) {
            BrokerProbe.requirePlain(table.brokers());
        }
        KafkaPropertyKey.Use tuning =
                role == ClientRole.CONSUMER ? KafkaPropertyKey.Use.CONSUMER : KafkaPropertyKey.Use.PRODUCER;
        settings.values().forEach((key, value) -> {
            if (key.use() == tuning || key.use() == KafkaPropertyKey.Use.ANY_CLIENT) {
                properties.put(key.toString().replace('_', '.'), value);
            }
        });
        properties.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, table.brokers());
        properties.put(CommonClientConfigs.CLIENT_ID_CONFIG, clientId);
        properties.put(CommonClientConfigs.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) DEADLINE.toMillis());
        properties.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, false);
        properties.put(CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG, List.of());
        return properties;
    }

    private static Map<String, Object> security(ClientSettings settings) {
        if (!settings.has(KafkaPropertyKey.SECURITY_PROTOCOL)
                && Arrays.stream(KafkaPropertyKey.values())
                        .filter(key -> key.use() == KafkaPropertyKey.Use.CHANNEL
                                || key.use() == KafkaPropertyKey.Use.CREDENTIAL)
                        .anyMatch(settings::has)) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "The table has settings for TLS or SASL, and no protocol that uses them. Give kafka_security_protocol");
        }
        Map<String, Object> properties = new HashMap<>();
        properties.put(CommonClientConfigs.SECURITY_PROTOCOL_CONFIG, settings.protocol());
        if (settings.usesTls()) {
            properties.putAll(TlsProperties.of(settings));
        }
        if (settings.usesSasl()) {
            properties.putAll(SaslProperties.of(settings));
        }
        return properties;
    }
}

package dev.penstock.internal.ingest.config;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.meta.catalog.Macros;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.spi.Host;
import dev.penstock.spi.SqlQuoting;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Kafka table, with its settings checked and its macros expanded. */
public record KafkaTable(
        Table table,
        Settings settings,
        List<String> brokers,
        List<String> topics,
        String group,
        String format,
        String clientId,
        Map<ClientRole, ClientSettings> clients) {
    private static final Pattern TOPIC = Pattern.compile("[a-zA-Z0-9._-]{1,249}");
    private static final Pattern BROKER = Pattern.compile("[^\\s/@]+?(:[0-9]{1,5})?");

    public static KafkaTable of(Table table, Snapshot snapshot, KafkaConfig config) {
        return of(table, snapshot, config, snapshot.host().profile());
    }

    public static KafkaTable of(Table table, Snapshot snapshot, KafkaConfig config, Host.Profile host) {
        KafkaSettingSources sources = KafkaSettingSources.of(table.engine(), snapshot, config);
        Settings settings = KafkaSettings.of(sources.settings());

        Macros macros = Macros.of(host, table);
        Function<Setting<String>, String> expanded = setting -> expand(setting, settings.get(setting), macros);
        List<String> brokers = split(expanded.apply(KafkaSettings.BROKERS))
                .map(KafkaTable::broker)
                .toList();
        List<String> topics = split(expanded.apply(KafkaSettings.TOPICS))
                .map(KafkaTable::topic)
                .toList();
        Map<ClientRole, ClientSettings> clients = Maps.toMap(
                List.of(ClientRole.values()), role -> sources.client(role, brokers, topics, Macros.of(host)));
        return new KafkaTable(
                table,
                settings,
                brokers,
                topics,
                expanded.apply(KafkaSettings.GROUP),
                expanded.apply(KafkaSettings.FORMAT),
                expanded.apply(KafkaSettings.CLIENT_ID),
                clients);
    }

    /** Nothing for a table that cannot start, as when a macro or a collection has left the config. */
    public static Optional<KafkaTable> find(Table table, Snapshot snapshot, KafkaConfig config) {
        try {
            return Optional.of(of(table, snapshot, config));
        } catch (PenstockException e) {
            return Optional.empty();
        }
    }

    /** As they are written, and none in classic mode. No collection can give them. */
    public static List<String> pathAndReplica(Table table) {
        Map<String, String> written = KafkaSettings.written(table.engine());
        String path = written.getOrDefault(KafkaSettings.KEEPER_PATH.name(), "");
        return path.isEmpty() ? List.of() : List.of(path, written.getOrDefault(KafkaSettings.REPLICA_NAME.name(), ""));
    }

    public ClientSettings client(ClientRole role) {
        return requireNonNull(clients.get(role));
    }

    public boolean reads(String topic) {
        return topics.stream()
                .anyMatch(element ->
                        element.equals(topic) || TopicPattern.matcher(element).test(topic));
    }

    /** Says which secrets stand as {@code [HIDDEN]}, as a backup and SHOW CREATE leave them, and how to give them. */
    public Optional<String> missingSecrets() {
        Set<String> names = new TreeSet<>();
        clients.values()
                .forEach(client -> client.values().forEach((key, value) -> {
                    if (value.equals(SecretMasking.HIDDEN)) {
                        names.add(ClientProperty.SETTING_PREFIX + key);
                    }
                }));
        if (settings.get(FormatSettings.REGISTRY_URL).contains(SecretMasking.HIDDEN + "@")) {
            names.add(FormatSettings.REGISTRY_URL.name());
        }
        String assignments = names.stream().map(name -> name + " = '...'").collect(Collectors.joining(", "));
        String text =
                "%s lacks the secret in %s, since backups and SHOW CREATE leave secrets out. Use ALTER TABLE %1$s MODIFY SETTING %s";
        return names.isEmpty()
                ? Optional.empty()
                : Optional.of(text.formatted(table.name(), String.join(" and in ", names), assignments));
    }

    public void requireSecrets() {
        missingSecrets().ifPresent(text -> {
            throw new PenstockException(BAD_ARGUMENTS, text);
        });
    }

    /** Also answers for a table that cannot start. */
    public static int consumerCount(Table table, Snapshot snapshot, KafkaConfig config) {
        return find(table, snapshot, config)
                .map(KafkaTable::consumerCount)
                .orElseGet(() -> Integer.parseInt(
                        KafkaSettings.written(table.engine()).getOrDefault(KafkaSettings.CONSUMERS.name(), "1")));
    }

    public int consumerCount() {
        return settings.get(KafkaSettings.CONSUMERS).intValue();
    }

    /** The rows that end a block. By default the consumers share one allowance. */
    public long maximumBlockRows() {
        return settings.get(KafkaSettings.MAX_BLOCK_SIZE)
                / (settings.isGiven(KafkaSettings.MAX_BLOCK_SIZE) ? 1 : consumerCount());
    }

    public Optional<String> compressionCodec() {
        return Optional.of(settings.get(KafkaSettings.CODEC)).filter(codec -> !codec.isEmpty());
    }

    /** The codec's own default unless it is positive. */
    public int compressionLevel() {
        return settings.get(KafkaSettings.COMPRESSION_LEVEL).intValue();
    }

    public boolean isClassic() {
        return settings.get(KafkaSettings.KEEPER_PATH).isEmpty();
    }

    /** Below this are its positions, by topic and partition, and those of other tables in its group. */
    public StoreKey<PartitionPosition> positions(String cluster) {
        return isClassic()
                ? StoreKey.groupPositions(cluster, group)
                : StoreKey.keeperPositions(table.placement().path());
    }

    public StoreKey<PartitionPosition> positionKey(String cluster, String topic, int partition) {
        return positions(cluster).child(topic).child(partition);
    }

    /** While the lock of this id is closed to writers, no consumer of the group commits, on any node. */
    public UUID lockId() {
        return UUID.nameUUIDFromBytes(("group " + group).getBytes(UTF_8));
    }

    /** Whether Kafka may share out the partitions of one topic between the two. */
    public boolean competesWith(KafkaTable other) {
        return group.equals(other.group)
                && (topics.stream().anyMatch(other::reads)
                        || other.topics.stream().anyMatch(this::reads)
                        || !Collections.disjoint(topics, other.topics));
    }

    /** Consumers are made anew when this changes. They follow a change of columns by themselves. */
    public String fingerprint() {
        Map<KafkaPropertyKey, String> client =
                new TreeMap<>(client(ClientRole.CONSUMER).values());
        List<Object> all = List.of(table.name(), brokers, topics, group, new TreeMap<>(settings.texts()), client);
        return Hashing.sha256().hashString(all.toString(), UTF_8).toString();
    }

    public ErrorMode errorMode() {
        return ErrorMode.valueOf(settings.get(KafkaSettings.ERROR_MODE).toUpperCase(Locale.ROOT));
    }

    public boolean keepsTombstones() {
        return settings.get(KafkaSettings.KEEP_TOMBSTONES);
    }

    /** The table's own setting wins over the client property. */
    public String clientId(ClientRole role) {
        return client(role)
                .find(KafkaPropertyKey.CLIENT_ID)
                .filter(unused -> !settings.isGiven(KafkaSettings.CLIENT_ID))
                .orElse(clientId);
    }

    public boolean startsAtLatest() {
        String start = client(ClientRole.CONSUMER)
                .find(KafkaPropertyKey.AUTO_OFFSET_RESET)
                .filter(unused -> !settings.isGiven(KafkaSettings.OFFSET_RESET))
                .orElse(settings.get(KafkaSettings.OFFSET_RESET));
        return List.of("latest", "largest", "end").contains(start);
    }

    /** Whether it goes on from the oldest message when its position has stopped being valid. */
    public boolean acceptsGaps() {
        return settings.get(KafkaSettings.INVALID_OFFSETS).equals("earliest");
    }

    /** Whether the messages of views are sent in transactions. */
    public boolean sendsExactlyOnce() {
        return settings.get(KafkaSettings.DELIVERY).equals("exactly_once");
    }

    /** The id of the outbox that views write to. The table has one topic. */
    public UUID outboxId(Snapshot snapshot) {
        List<Object> all = List.of(snapshot.head().store(), table.placement().uuid(), brokers, topics);
        return UUID.nameUUIDFromBytes(all.toString().getBytes(UTF_8));
    }

    public long quorum() {
        return settings.get(KafkaSettings.QUORUM);
    }

    /** Only if it is given. */
    public Optional<Duration> pollTimeout() {
        return Optional.of(duration(KafkaSettings.POLL_TIMEOUT))
                .filter(unused -> settings.isGiven(KafkaSettings.POLL_TIMEOUT));
    }

    public Duration flushInterval() {
        return duration(KafkaSettings.FLUSH_INTERVAL);
    }

    /** To ClickHouse, 0 means the default. */
    private Duration duration(Setting<Long> setting) {
        return Duration.ofMillis(settings.get(setting) == 0 ? setting.defaultValue() : settings.get(setting));
    }

    private static String expand(Setting<String> setting, String text, Macros macros) {
        String expanded = macros.expand(setting.name(), text);
        if (expanded.replace(',', ' ').isBlank() && !setting.equals(KafkaSettings.CLIENT_ID)) {
            throw new PenstockException(BAD_ARGUMENTS, setting.name() + " is empty");
        }
        return expanded;
    }

    static Stream<String> split(String list) {
        return Arrays.stream(list.split(",", -1))
                .map(String::strip)
                .filter(element -> !element.isEmpty())
                .distinct();
    }

    static String broker(String given) {
        Matcher address = BROKER.matcher(given.replaceFirst("(?i)^plaintext://", ""));
        if (!address.matches()) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "Each broker in kafka_broker_list must be host:port, and commas separate them");
        }
        return address.group() + (address.group(1) == null ? ":9092" : "");
    }

    private static String topic(String name) {
        if (TopicPattern.isPattern(name)) {
            Predicate<String> unused = TopicPattern.matcher(name);
        } else if (!TOPIC.matcher(name).matches()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    SqlQuoting.string(name)
                            + " cannot be a topic: its name has letters, digits, '.', '_' and '-', and commas separate topics");
        }
        return name;
    }
}

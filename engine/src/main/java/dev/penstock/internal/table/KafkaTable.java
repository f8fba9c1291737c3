package dev.penstock.internal.table;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.catalog.Host;
import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Macros;
import dev.penstock.internal.catalog.Position;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.setting.Setting;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.syntax.Definition.TableDefinition;
import dev.penstock.internal.type.Quoting;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Kafka table, with its settings checked and its macros expanded. */
public record KafkaTable(
        Table table,
        Settings settings,
        List<String> brokers,
        List<String> topics,
        String group,
        String format,
        String clientId) {

    private static final Pattern TOPIC = Pattern.compile("[a-zA-Z0-9._-]{1,249}");
    private static final Pattern BROKER = Pattern.compile("[^\\s/@]+?(:[0-9]{1,5})?");

    public static KafkaTable of(Table table, Host.Profile host) {
        Settings settings = KafkaSettings.of(((TableDefinition) table.definition()).engine());
        Macros macros = Macros.of(host, table);
        Function<Setting<String>, String> expanded = setting -> expand(setting, settings.get(setting), macros);
        return new KafkaTable(
                table,
                settings,
                split(expanded.apply(KafkaSettings.BROKERS))
                        .map(KafkaTable::broker)
                        .toList(),
                split(expanded.apply(KafkaSettings.TOPICS))
                        .map(KafkaTable::topic)
                        .toList(),
                expanded.apply(KafkaSettings.GROUP),
                expanded.apply(KafkaSettings.FORMAT),
                expanded.apply(KafkaSettings.CLIENT_ID));
    }

    /** Returns the table, if it is a Kafka table. */
    public static Table require(Table table) {
        if (!TableEngine.KAFKA.isEngineOf(table)) {
            throw new PenstockException(
                    BAD_ARGUMENTS, table.name() + " is not a Kafka table: its engine is " + table.engineName());
        }
        return table;
    }

    /** Needs no macro, so it also answers for a table that cannot start. */
    public static int consumerCount(Table table) {
        return KafkaSettings.of(((TableDefinition) table.definition()).engine())
                .get(KafkaSettings.CONSUMERS)
                .intValue();
    }

    public int consumerCount() {
        return settings.get(KafkaSettings.CONSUMERS).intValue();
    }

    /** The rows that end a block. By default the consumers share one allowance. */
    public long maximumBlockRows() {
        return settings.get(KafkaSettings.MAX_BLOCK_SIZE)
                / (settings.isGiven(KafkaSettings.MAX_BLOCK_SIZE) ? 1 : consumerCount());
    }

    /** How many bytes are cut from the front of each message. */
    public int skippedBytes() {
        return settings.get(KafkaSettings.SKIPPED_BYTES).intValue();
    }

    /** As it is written. Empty in classic mode. */
    public String keeperPath() {
        return settings.get(KafkaSettings.KEEPER_PATH);
    }

    public String replicaName() {
        return settings.get(KafkaSettings.REPLICA_NAME);
    }

    public boolean isClassic() {
        return keeperPath().isEmpty();
    }

    public Key<Position> positionKey(String cluster, String topic, int partition) {
        return (isClassic()
                        ? Key.groupPositions(cluster, group)
                        : Key.keeperPositions(table.placement().path()))
                .child(topic)
                .child(partition);
    }

    public long quorum() {
        return settings.get(KafkaSettings.QUORUM);
    }

    public int pollBatchSize() {
        return settings.get(KafkaSettings.POLL_BATCH_SIZE).intValue();
    }

    public Duration pollTimeout() {
        return duration(KafkaSettings.POLL_TIMEOUT);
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

    private static Stream<String> split(String list) {
        return Arrays.stream(list.split(",", -1))
                .map(String::strip)
                .filter(element -> !element.isEmpty())
                .distinct();
    }

    private static String broker(String given) {
        Matcher address = BROKER.matcher(given.replaceFirst("(?i)^plaintext://", ""));
        if (!address.matches()) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "Each broker in kafka_broker_list must be host:port, and commas separate them");
        }
        return address.group() + (address.group(1) == null ? ":9092" : "");
    }

    private static String topic(String name) {
        if (name.startsWith("^")) {
            throw PenstockException.unsupported("A topic pattern");
        }
        if (!TOPIC.matcher(name).matches()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    Quoting.string(name)
                            + " cannot be a topic: its name has letters, digits, '.', '_' and '-', and commas separate topics");
        }
        return name;
    }
}

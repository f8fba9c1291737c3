package dev.penstock.internal.ingest.config;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.base.setting.SettingRegistry;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.NamedArgument;
import dev.penstock.internal.sql.syntax.SettingsClause;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The settings of a Kafka table, which include those of its format. */
public final class KafkaSettings {
    private static final SettingRegistry TABLE = new SettingRegistry(FormatSettings.TABLE);

    static final Setting<String> BROKERS = TABLE.add(Setting.text("kafka_broker_list", ""));
    static final Setting<String> TOPICS = TABLE.add(Setting.text("kafka_topic_list", ""));
    static final Setting<String> GROUP = TABLE.add(Setting.text("kafka_group_name", ""));
    static final Setting<String> FORMAT = TABLE.add(Setting.text("kafka_format", ""));
    private static final Setting<String> SCHEMA = TABLE.add(Setting.text("kafka_schema", ""));
    /** How many bytes are cut from the front of each message. */
    public static final Setting<Long> SKIPPED_BYTES =
            TABLE.add(Setting.number("kafka_schema_registry_skip_bytes", 0, 0, 255));

    static final Setting<String> CLIENT_ID = TABLE.add(Setting.text("kafka_client_id", "Penstock-{database}-{table}"));
    static final Setting<Long> CONSUMERS = TABLE.add(Setting.number("kafka_num_consumers", 1, 1, 1024));
    static final Setting<Long> MAX_BLOCK_SIZE =
            TABLE.add(Setting.number("kafka_max_block_size", 1_048_449, 1, Long.MAX_VALUE));
    public static final Setting<Long> POLL_BATCH_SIZE =
            TABLE.add(Setting.number("kafka_poll_max_batch_size", 2000, 1, Integer.MAX_VALUE));
    static final Setting<Long> POLL_TIMEOUT =
            TABLE.add(Setting.number("kafka_poll_timeout_ms", 500, 0, Integer.MAX_VALUE));
    static final Setting<Long> FLUSH_INTERVAL =
            TABLE.add(Setting.number("kafka_flush_interval_ms", 7500, 0, Integer.MAX_VALUE));

    static final Setting<String> KEEPER_PATH = TABLE.add(Setting.text("kafka_keeper_path", ""));
    static final Setting<String> REPLICA_NAME = TABLE.add(Setting.text("kafka_replica_name", ""));
    /** How many bad rows of one message are passed over. */
    public static final Setting<Long> SKIPPED_ROWS = TABLE.add(Setting.number("kafka_skip_broken_messages", 0));

    static final Setting<String> ERROR_MODE =
            TABLE.add(Setting.choice("kafka_handle_error_mode", "default", "stream", "dead_letter_queue"));
    static final Setting<Boolean> KEEP_TOMBSTONES = TABLE.add(Setting.flag("kafka_keep_tombstones", false));
    static final Setting<String> OFFSET_RESET = TABLE.add(
            Setting.choice("kafka_auto_offset_reset", "earliest", "smallest", "beginning", "latest", "largest", "end"));
    static final Setting<String> INVALID_OFFSETS =
            TABLE.add(Setting.choice("kafka_invalid_offset_policy", "block", "earliest"));
    static final Setting<Long> QUORUM = TABLE.add(QuerySettings.INSERT_QUORUM);

    public static final Setting<Long> ROWS_PER_MESSAGE =
            TABLE.add(Setting.number("kafka_max_rows_per_message", 1, 1, Long.MAX_VALUE));
    static final Setting<String> CODEC =
            TABLE.add(Setting.choice("kafka_compression_codec", "", "none", "gzip", "snappy", "lz4", "zstd"));
    static final Setting<Long> COMPRESSION_LEVEL = TABLE.add(Setting.number("kafka_compression_level", -1, -1, 12));
    public static final Setting<Boolean> MAPS_VIRTUAL_COLUMNS =
            TABLE.add(Setting.flag("kafka_map_virtual_columns_on_write", false));

    static final Setting<String> DELIVERY =
            TABLE.add(Setting.choice("kafka_delivery_guarantee", "exactly_once", "at_least_once"));
    private static final Setting<Boolean> COMMIT_ON_SELECT = TABLE.add(Setting.flag("kafka_commit_on_select", false));

    private static final List<String> POSITIONS = Stream.of(
                    "broker_list",
                    "topic_list",
                    "group_name",
                    "format",
                    "row_delimiter",
                    "schema",
                    "num_consumers",
                    "max_block_size",
                    "skip_broken_messages",
                    "commit_every_batch",
                    "client_id",
                    "poll_timeout_ms",
                    "flush_interval_ms",
                    "thread_per_consumer",
                    "handle_error_mode",
                    "commit_on_select",
                    "max_rows_per_message")
            .map(name -> "kafka_" + name)
            .toList();

    static {
        TABLE.addIgnored(
                "kafka_row_delimiter",
                "kafka_commit_every_batch",
                "kafka_thread_per_consumer",
                "kafka_consumer_reschedule_ms",
                "kafka_consumer_acquire_timeout_ms",
                "kafka_consumers_pool_ttl_ms");
        // The client properties, which ClientProperty checks and reads.
        TABLE.addPrefixes("kafka.");
        Arrays.stream(KafkaPropertyKey.values())
                .filter(KafkaPropertyKey::isSetting)
                .forEach(key -> TABLE.add(Setting.text(ClientProperty.SETTING_PREFIX + key, "")));
        TABLE.addUnsupported("kafka_aws_region", "kafka_autodetect_client_rack");
    }

    private KafkaSettings() {}

    /** What the table's own definition gives, in its arguments and its SETTINGS. */
    static Map<String, String> written(EngineClause clause) {
        if (KafkaSettingSources.collection(clause).isPresent()) {
            return overrides(clause);
        }
        Map<String, String> values = clause.settings().texts();
        if (clause.arguments().size() > POSITIONS.size()) {
            throw new PenstockException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "The Kafka engine takes at most " + POSITIONS.size() + " arguments");
        }
        for (int i = 0; i < clause.arguments().size(); i++) {
            if (values.put(POSITIONS.get(i), text(clause.arguments(), i)) != null) {
                throw new PenstockException(
                        BAD_ARGUMENTS,
                        POSITIONS.get(i) + " is given both as an argument of the engine and in SETTINGS");
            }
        }
        return values;
    }

    private static Map<String, String> overrides(EngineClause clause) {
        Map<String, Literal> values = new LinkedHashMap<>();
        clause.arguments().stream()
                .skip(1)
                .map(argument -> NamedArgument.of(argument)
                        .orElseThrow(() -> new PenstockException(
                                BAD_ARGUMENTS,
                                "After a named collection, each argument of the Kafka engine is name = 'value'")))
                .forEach(argument -> values.put(argument.name().dotted(), argument.value()));
        return new SettingsClause(values).then(clause.settings()).texts();
    }

    /** Refuses what a collection cannot hold. */
    static void checkShared(String name, String value) {
        if (name.equals(KEEPER_PATH.name()) || name.equals(REPLICA_NAME.name())) {
            throw new PenstockException(
                    BAD_ARGUMENTS, name + " cannot come from a named collection. Give it in the table's SETTINGS");
        }
        ClientProperty.parse(name, value);
        new Settings(TABLE).with(Map.of(name, value));
    }

    static Settings of(Map<String, String> values) {
        Settings settings = new Settings(TABLE).with(values);
        for (Setting<String> required : List.of(BROKERS, TOPICS, GROUP, FORMAT)) {
            if (!settings.isGiven(required)) {
                throw new PenstockException(
                        NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                        "A Kafka table needs " + required.name() + ", as an argument of the engine or in SETTINGS");
            }
        }
        if (settings.get(KEEPER_PATH).isEmpty() != settings.get(REPLICA_NAME).isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "kafka_keeper_path and kafka_replica_name go together. Give both");
        }
        if (settings.get(COMMIT_ON_SELECT)) {
            throw PenstockException.unsupported(COMMIT_ON_SELECT.name() + " = 1");
        }
        String schema = settings.get(SCHEMA);
        return schema.isEmpty() ? settings : settings.with(Map.of(FormatSettings.SCHEMA.name(), schema));
    }

    /**
     * Moves the positional arguments among the settings, so that ALTER can change them by name. A named collection and its
     * overrides stay as they are.
     */
    public static EngineClause withNamedSettings(EngineClause clause) {
        if (clause.arguments().isEmpty() || clause.arguments().get(0) instanceof Identifier) {
            return clause;
        }
        Map<String, Literal> values = new LinkedHashMap<>();
        for (int i = 0; i < clause.arguments().size(); i++) {
            Literal value = clause.arguments().get(i) instanceof Literal literal
                    ? literal
                    : Literal.of(text(clause.arguments(), i));
            values.put(POSITIONS.get(i), value);
        }
        return clause.withArguments(List.of()).withSettings(new SettingsClause(values).then(clause.settings()));
    }

    private static String text(List<Expression> arguments, int index) {
        Expression argument = arguments.get(index);
        if (argument instanceof Literal literal) {
            return String.valueOf(literal.value());
        }
        if (argument instanceof Identifier word) {
            return word.dotted();
        }
        throw new PenstockException(
                BAD_ARGUMENTS, "Argument " + (index + 1) + " of the Kafka engine must be a string or a number");
    }
}

package dev.penstock.internal.base.setting;

import com.google.common.collect.Sets;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.spi.TimeZones;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Map;
import java.util.stream.Stream;

/** The settings of sessions and statements. */
public final class QuerySettings {
    public static final SettingRegistry TABLE =
            new SettingRegistry(FormatSettings.TABLE, FileSettings.TABLE, LimitSettings.TABLE, LogSettings.TABLE);

    /** The value of {@code {x:Type}} is the setting {@code param_x}. */
    public static final String PARAMETER_PREFIX = "param_";

    /** 0 means no limit. */
    public static final Setting<Duration> MAX_EXECUTION_TIME =
            TABLE.add(Setting.seconds("max_execution_time", Duration.ZERO));

    public static final Setting<Long> MAX_MEMORY_USAGE = TABLE.add(Setting.number("max_memory_usage", 0));
    public static final Setting<Boolean> CANCEL_ON_CLIENT_CLOSE =
            TABLE.add(Setting.flag("cancel_http_readonly_queries_on_client_close", true));

    /** 2 allows reading and settings, and 1 only reading. */
    public static final Setting<Long> READ_ONLY = TABLE.add(Setting.number("readonly", 0, 0, 2));

    /** Empty for the server's zone. */
    public static final Setting<String> TIME_ZONE = TABLE.add(new Setting<>(
            "session_timezone",
            String.class,
            "",
            name -> name.isEmpty() ? name : ZonedType.zoneNamed(name).getId()));

    public static final Setting<Boolean> FINAL = TABLE.add(Setting.flag("final", false));
    public static final Setting<Boolean> FINAL_WITHIN_PARTITIONS =
            TABLE.add(Setting.flag("do_not_merge_across_partitions_select_final", false));
    public static final Setting<Boolean> USE_QUERY_CONDITION_CACHE =
            TABLE.add(Setting.flag("use_query_condition_cache", true));
    public static final Setting<Boolean> USE_PROJECTIONS = TABLE.add(Setting.flag("optimize_use_projections", true));
    public static final Setting<Boolean> ORDER_BY_DYNAMIC =
            TABLE.add(Setting.flag("allow_suspicious_types_in_order_by", false));
    public static final Setting<Boolean> USE_SKIP_INDEXES = TABLE.add(Setting.flag("use_skip_indexes", true));
    public static final Setting<Boolean> JOIN_USE_NULLS = TABLE.add(Setting.flag("join_use_nulls", false));
    public static final Setting<Boolean> GROUP_BY_USE_NULLS = TABLE.add(Setting.flag("group_by_use_nulls", false));
    public static final Setting<Boolean> POSITIONAL_ARGUMENTS =
            TABLE.add(Setting.flag("enable_positional_arguments", true));
    public static final Setting<Boolean> PREFER_COLUMN_TO_ALIAS =
            TABLE.add(Setting.flag("prefer_column_name_to_alias", false));
    public static final Setting<Boolean> EMPTY_RESULT_FOR_EMPTY_SET =
            TABLE.add(Setting.flag("empty_result_for_aggregation_by_empty_set", false));
    public static final Setting<Boolean> AGGREGATES_NULL_FOR_EMPTY =
            TABLE.add(Setting.flag("aggregate_functions_null_for_empty", false));
    /** Whether new aggregate states, and new columns for them, have the layouts of Penstock 0.1. */
    public static final Setting<Boolean> LEGACY_STATES = TABLE.add(Setting.flag("legacy_aggregate_states", false));

    public static final Setting<Boolean> ASTERISK_INCLUDES_MATERIALIZED =
            TABLE.add(Setting.flag("asterisk_include_materialized_columns", false));
    public static final Setting<Boolean> ASTERISK_INCLUDES_ALIASES =
            TABLE.add(Setting.flag("asterisk_include_alias_columns", false));
    public static final Setting<String> JOIN_STRICTNESS =
            TABLE.add(Setting.choice("join_default_strictness", "ALL", "ANY"));
    public static final Setting<Boolean> EXTREMES = TABLE.add(Setting.flag("extremes", false));
    private static final Setting<Boolean> ANALYZER = TABLE.add(Setting.flag("enable_analyzer", true));
    private static final Setting<Boolean> ANALYZER_BY_OLD_NAME =
            TABLE.add(Setting.flag("allow_experimental_analyzer", true));
    public static final Setting<Boolean> OLD_ANY_JOIN =
            TABLE.add(Setting.flag("any_join_distinct_right_table_keys", false));
    public static final Setting<Boolean> TRANSFORM_NULL_IN = TABLE.add(Setting.flag("transform_null_in", false));
    public static final Setting<Boolean> CAST_KEEPS_NULLABLE = TABLE.add(Setting.flag("cast_keep_nullable", false));
    public static final Setting<Boolean> NAMED_TUPLES =
            TABLE.add(Setting.flag("enable_named_columns_in_function_tuple", false));
    public static final Setting<String> COUNT_DISTINCT = TABLE.add(Setting.choice(
            "count_distinct_implementation",
            "uniqExact",
            "uniq",
            "uniqCombined",
            "uniqCombined64",
            "uniqHLL12",
            "uniqTheta"));

    public static final Setting<String> TOTALS_MODE =
            TABLE.add(Setting.choice("totals_mode", "after_having_exclusive", "before_having"));
    public static final Setting<Long> MERGE_TABLES_FOR_COLUMNS =
            TABLE.add(Setting.number("merge_table_max_tables_to_look_for_schema_inference", 1000));
    public static final Setting<Boolean> OLD_MERGE_TREE_SYNTAX =
            TABLE.add(Setting.flag("allow_deprecated_syntax_for_merge_tree", false));
    public static final Setting<Long> LIMIT = TABLE.add(Setting.number("limit", 0));
    public static final Setting<Long> OFFSET = TABLE.add(Setting.number("offset", 0));
    public static final Setting<String> TABLE_FILTERS = TABLE.add(Setting.text("additional_table_filters", ""));
    public static final Setting<Boolean> PRETTY_TYPE_NAMES = TABLE.add(Setting.flag("print_pretty_type_names", true));
    public static final Setting<Boolean> DESCRIBE_SUBCOLUMNS =
            TABLE.add(Setting.flag("describe_include_subcolumns", false));

    public static final Setting<Long> MAX_INSERT_BLOCK_SIZE =
            TABLE.add(Setting.number("max_insert_block_size", 1_048_449, 1, Integer.MAX_VALUE));
    public static final Setting<Boolean> INSERT_NULL_AS_DEFAULT =
            TABLE.add(Setting.flag("insert_null_as_default", true));
    public static final Setting<Boolean> OPTIMIZE_ON_INSERT = TABLE.add(Setting.flag("optimize_on_insert", true));
    public static final Setting<String> DEDUPLICATE_INSERT =
            TABLE.add(Setting.choice("deduplicate_insert", "enable", "disable", "backward_compatible_choice"));
    public static final Setting<Boolean> INSERT_DEDUPLICATE = TABLE.add(Setting.flag("insert_deduplicate", true));
    public static final Setting<String> DEDUPLICATION_TOKEN = TABLE.add(Setting.text("insert_deduplication_token", ""));
    public static final Setting<Boolean> DEDUPLICATE_IN_VIEWS =
            TABLE.add(Setting.flag("deduplicate_blocks_in_dependent_materialized_views", true));
    public static final Setting<Long> RECEIVE_TIMEOUT =
            TABLE.add(Setting.number("receive_timeout", 300, 1, Integer.MAX_VALUE));
    public static final Setting<Boolean> UNLIMITED_CONSUMERS =
            TABLE.add(Setting.flag("kafka_disable_num_consumers_limit", false));

    public static final Setting<Boolean> SKIP_UNAVAILABLE_SHARDS =
            TABLE.add(Setting.flag("skip_unavailable_shards", false));
    public static final Setting<Long> INSERT_SHARD_ID = TABLE.add(Setting.number("insert_shard_id", 0));
    public static final Setting<Boolean> INSERT_INTO_RANDOM_SHARD =
            TABLE.add(Setting.flag("insert_distributed_one_random_shard", false));

    /** Whether new Kafka tables and refreshable views wait for SYSTEM START. */
    public static final Setting<Boolean> CREATE_STOPPED = TABLE.add(Setting.flag("create_stopped", false));

    public static final Setting<Boolean> DIRECT_SELECT =
            TABLE.add(Setting.flag("stream_like_engine_allow_direct_select", false));
    public static final Setting<Boolean> MATERIALIZE_TTL =
            TABLE.add(Setting.flag("materialize_ttl_after_modify", true));

    /** Its value {@code auto}, a majority, is -1. */
    public static final Setting<Long> INSERT_QUORUM = TABLE.add(new Setting<>(
            "insert_quorum",
            Long.class,
            0L,
            text -> text.equals("auto") ? -1 : Setting.number("", 0).parser().apply(text)));

    public static final Setting<Boolean> SEQUENTIAL_CONSISTENCY =
            TABLE.add(Setting.flag("select_sequential_consistency", false));
    public static final Setting<Boolean> SEND_PROGRESS =
            TABLE.add(Setting.flag("send_progress_in_http_headers", false));
    public static final Setting<Long> PROGRESS_INTERVAL =
            TABLE.add(Setting.number("http_headers_progress_interval_ms", 100));
    public static final Setting<Long> ALTER_SYNC = TABLE.add(Setting.number("alter_sync", 1, 0, 3));
    public static final Setting<Long> MUTATIONS_SYNC = TABLE.add(Setting.number("mutations_sync", 0, 0, 3));
    public static final Setting<Boolean> STRICT_KEEPER_MAP = TABLE.add(Setting.flag("keeper_map_strict_mode", false));
    public static final Setting<Boolean> KEEPER_OFFSETS =
            TABLE.add(Setting.flag("allow_experimental_kafka_offsets_storage_in_keeper", false));
    public static final Setting<Long> TASK_TIMEOUT =
            TABLE.add(Setting.number("distributed_ddl_task_timeout", 180, Integer.MIN_VALUE, Integer.MAX_VALUE));
    public static final Setting<String> TASK_OUTPUT = TABLE.add(Setting.choice(
            "distributed_ddl_output_mode",
            "throw",
            "none",
            "null_status_on_timeout",
            "never_throw",
            "none_only_active",
            "throw_only_active",
            "null_status_on_timeout_only_active"));

    static {
        TABLE.addPrefixes(PARAMETER_PREFIX);
        // Other releases of ClickHouse have more settings in these families, which only tune it or unlock its features.
        TABLE.addPrefixes(
                "allow_experimental_",
                "allow_suspicious_",
                "async_insert",
                "compile_",
                "log_quer",
                "max_bytes_before_",
                "max_bytes_ratio_before_",
                "merge_tree_",
                "min_insert_block_size_",
                "optimize_",
                "query_cache_",
                "query_plan_",
                "use_skip_indexes_");
        TABLE.addFixed("enable_global_with_statement", "1");

        Stream.of(
                        "data_type_default_nullable",
                        "enable_extended_results_for_datetime_functions",
                        "optimize_throw_if_noop")
                .forEach(name -> TABLE.addFixed(name, "0"));
        TABLE.addKnown(ClickHouseSetting.OF_QUERIES);
        TABLE.addFixed("flatten_nested", "1");

        TABLE.addFixed("union_default_mode", "");
        // No size keeps a table from being dropped, so only the value that lifts the limit is true.
        Stream.of("max_table_size_to_drop", "max_partition_size_to_drop")
                .forEach(name -> TABLE.addFixed(name, "0", "50000000000"));
    }

    private QuerySettings() {}

    public static Settings defaults() {
        return new Settings(TABLE);
    }

    /** Penstock always analyzes as ClickHouse's analyzer does, so it refuses what is known to give other values without it. */
    public static boolean turnsAnalyzerOff(Settings settings) {
        return !settings.get(ANALYZER) || !settings.get(ANALYZER_BY_OLD_NAME);
    }

    public static ZoneId timeZone(Settings settings) {
        String name = settings.get(TIME_ZONE);
        return name.isEmpty() ? TimeZones.server() : ZoneId.of(name);
    }

    /** The settings that a reader takes into a view that has other rights. None of them can make it show more. */
    public static Settings forDefiner(Settings readers) {
        return readers.without(Sets.filter(
                readers.texts().keySet(),
                name -> !(name.startsWith(PARAMETER_PREFIX)
                        || name.equals(FINAL.name())
                        || name.equals(LEGACY_STATES.name())
                        || LimitSettings.keepsSubqueriesWhole(name))));
    }

    public static Map<String, String> parameters(Settings settings) {
        return settings.givenWithPrefix(PARAMETER_PREFIX);
    }
}

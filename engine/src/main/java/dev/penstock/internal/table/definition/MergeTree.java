package dev.penstock.internal.table.definition;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.base.setting.SettingTable;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.collapse.CollapseRule;
import dev.penstock.internal.table.collapse.EngineArguments;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * A table that keeps its rows in parts. Memory and the Log family are such tables too, with no keys.
 *
 * @param rule makes the engine's rule for equal keys from its arguments
 */
public record MergeTree(
        Table table, EngineClause clause, Settings settings, Optional<Function<EngineArguments, CollapseRule>> rule) {
    private static final SettingTable SETTINGS = new SettingTable();
    public static final Setting<Long> INDEX_GRANULARITY =
            SETTINGS.add(Setting.number("index_granularity", 8192, 1, Long.MAX_VALUE));
    public static final Setting<Boolean> ALLOW_NULLABLE_KEY = SETTINGS.add(Setting.flag("allow_nullable_key", false));
    public static final Setting<Boolean> ALLOW_LOOSE_DIMENSIONS =
            SETTINGS.add(Setting.flag("allow_dimensions_outside_sorting_key", false));
    private static final Setting<Long> DEDUPLICATION_WINDOW =
            SETTINGS.add(Setting.number("non_replicated_deduplication_window", 0));

    private static final Setting<Long> REPLICATED_WINDOW =
            SETTINGS.add(Setting.number("replicated_deduplication_window", 10_000));
    private static final Setting<Long> REPLICATED_WINDOW_SECONDS =
            SETTINGS.add(Setting.number("replicated_deduplication_window_seconds", 3600));
    private static final Setting<Boolean> ONLY_WHOLE_PARTS = SETTINGS.add(Setting.flag("ttl_only_drop_parts", false));
    private static final Setting<Long> TTL_PAUSE = SETTINGS.add(Setting.number("merge_with_ttl_timeout", 14_400));
    private static final Setting<Long> TTL_MERGES =
            SETTINGS.add(Setting.number("max_number_of_merges_with_ttl_in_pool", 2));
    private static final Setting<Boolean> ONLY_RECALCULATES_TTL =
            SETTINGS.add(Setting.flag("materialize_ttl_recalculate_only", false));

    static {
        SETTINGS.add(Setting.choice("storage_policy", "default"));
        SETTINGS.addUnsupported(
                "disk",
                "clean_deleted_rows",
                "allow_experimental_replacing_merge_with_cleanup",
                "allow_experimental_reverse_key");
        SETTINGS.addIgnored(
                "min_index_granularity_bytes",
                "enable_mixed_granularity_parts",
                "min_compress_block_size",
                "max_compress_block_size",
                "min_bytes_for_full_part_storage",
                "ratio_of_defaults_for_sparse_serialization",
                "compress_marks",
                "compress_primary_key",
                "primary_key_lazy_load",
                "max_bytes_to_merge_at_max_space_in_pool",
                "max_bytes_to_merge_at_min_space_in_pool",
                "max_parts_to_merge_at_once",
                "max_delay_to_insert",
                "inactive_parts_to_delay_insert",
                "inactive_parts_to_throw_insert",
                "min_age_to_force_merge_seconds",
                "min_age_to_force_merge_on_partition_only",
                "enable_vertical_merge_algorithm",
                "vertical_merge_algorithm_min_rows_to_activate",
                "vertical_merge_algorithm_min_columns_to_activate",
                "merge_with_recompression_ttl_timeout",
                "max_suspicious_broken_parts",
                "replicated_deduplication_window_for_async_inserts",
                "replicated_can_become_leader",
                "max_replicated_merges_in_queue",
                "max_replicated_logs_to_keep",
                "min_replicated_logs_to_keep",
                "always_fetch_merged_part",
                "use_minimalistic_part_header_in_zookeeper",
                "enable_block_number_column",
                "enable_block_offset_column",
                "allow_suspicious_indices",
                "enable_nullable_tuple_type",
                "allow_experimental_nullable_tuple_type",
                "deduplicate_merge_projection_mode",
                "lightweight_mutation_projection_mode",
                "index_granularity_bytes",
                "min_bytes_for_wide_part",
                "min_rows_for_wide_part",
                "parts_to_delay_insert",
                "parts_to_throw_insert",
                "max_parts_in_total",
                "old_parts_lifetime",
                "fsync_after_insert",
                "fsync_part_directory",
                "merge_max_block_size");
    }

    public static MergeTree of(Table table, Optional<Function<EngineArguments, CollapseRule>> rule) {
        EngineClause clause = table.engine();
        return new MergeTree(
                table,
                clause.unreplicated(),
                new Settings(SETTINGS).with(clause.settings().texts()),
                rule);
    }

    /** How many of its latest blocks the table remembers. */
    public long deduplicationWindow() {
        return settings.get(table.isReplicated() ? REPLICATED_WINDOW : DEDUPLICATION_WINDOW);
    }

    /** How much older than the latest block one may be, and still be remembered. */
    public long deduplicationSeconds() {
        return table.isReplicated() ? settings.get(REPLICATED_WINDOW_SECONDS) : Long.MAX_VALUE;
    }

    /** Whether the background leaves a part alone until all its rows have expired. */
    public boolean dropsOnlyWholeParts() {
        return settings.get(ONLY_WHOLE_PARTS);
    }

    /** Whether a part is dropped or rewritten for its TTL alone, without waiting for a merge. */
    public boolean expiresInBackground() {
        return settings.get(TTL_MERGES) > 0;
    }

    /** Whether an ALTER that sets or materializes the TTL deletes what has expired. */
    public boolean expiresOnAlter() {
        return !settings.get(ONLY_RECALCULATES_TTL);
    }

    /** How long the background waits before it rewrites the same rows for their TTL again. */
    public Duration ttlPause() {
        return Duration.ofSeconds(settings.get(TTL_PAUSE));
    }

    /** The engine's sign, version and delete marker. The arguments of the other engines are columns to fold. */
    public List<Expression> markers() {
        return collapseRule().filter(CollapseRule::onlyPicksRows).isPresent() ? clause.arguments() : List.of();
    }

    /** Empty where rows with equal keys are all kept. */
    public Optional<CollapseRule> collapseRule() {
        if (rule.isEmpty() && !clause.arguments().isEmpty()) {
            throw new PenstockException(BAD_ARGUMENTS, "MergeTree takes no arguments. Use ORDER BY and PARTITION BY");
        }
        return rule.map(maker -> maker.apply(new EngineArguments(clause, table.storedFields())));
    }
}

package dev.penstock.internal.table.definition;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.SUPPORT_IS_DISABLED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.ClickHouseSetting;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.base.setting.SettingRegistry;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.s3.S3Disks;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.InlineDisk;
import dev.penstock.internal.sql.syntax.ProjectionDeclaration;
import dev.penstock.internal.table.collapse.CollapseRule;
import dev.penstock.internal.table.collapse.EngineArguments;
import dev.penstock.spi.s3.StoragePolicy;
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
    public static final SettingRegistry SETTINGS = new SettingRegistry();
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

    public static final Setting<Boolean> ALLOW_CLEANUP =
            SETTINGS.add(Setting.flag("allow_experimental_replacing_merge_with_cleanup", false));
    public static final Setting<Boolean> PROJECTIONS_ON_INSERT =
            SETTINGS.add(Setting.flag("materialize_projections_on_insert", true));
    public static final Setting<Boolean> KEEPS_BLOCK_NUMBERS =
            SETTINGS.add(Setting.flag("enable_block_number_column", false));
    public static final Setting<Boolean> ICEBERG = SETTINGS.add(Setting.flag("iceberg", false));
    private static final Setting<Long> SNAPSHOT_LIFETIME = SETTINGS.add(Setting.number(
            "iceberg_snapshot_lifetime", 900, 1, Duration.ofDays(7).toSeconds()));
    private static final String PROJECTION_MODE = "deduplicate_merge_projection_mode";

    static {
        SETTINGS.add(Setting.text(S3Disks.POLICY_SETTING, StoragePolicy.DEFAULT_NAME));
        SETTINGS.add(Setting.text(InlineDisk.SETTING, ""));
        SETTINGS.addUnsupported("clean_deleted_rows");
        SETTINGS.addKnown(ClickHouseSetting.OF_MERGE_TREES);
        SETTINGS.addIgnored(
                "allow_experimental_reverse_key",
                "enable_nullable_tuple_type",
                "allow_experimental_nullable_tuple_type");
    }

    public static MergeTree of(Table table, Optional<Function<EngineArguments, CollapseRule>> rule) {
        EngineClause clause = table.engine();
        return new MergeTree(
                table,
                clause.unreplicated(),
                new Settings(SETTINGS).with(clause.settings().texts()),
                rule);
    }

    public List<ProjectionDeclaration> projections() {
        return ((Definition.TableDefinition) table.definition()).projections();
    }

    /** As in ClickHouse, a merge may remove rows from a table with projections only if a setting allows it. */
    public void requireProjectionsRebuilt(String cause) {
        if (!projections().isEmpty()
                && clause.settings()
                        .texts()
                        .getOrDefault(PROJECTION_MODE, "throw")
                        .equalsIgnoreCase("throw")) {
            throw new PenstockException(
                    SUPPORT_IS_DISABLED,
                    cause + " cannot go with projections unless the table has the setting " + PROJECTION_MODE
                            + " = 'rebuild'");
        }
    }

    /** How long a snapshot that the Iceberg catalog has handed out stays readable. */
    public Duration snapshotLifetime() {
        return Duration.ofSeconds(settings.get(SNAPSHOT_LIFETIME));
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

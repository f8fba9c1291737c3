package dev.penstock.internal.table;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.collapse.CollapseRule;
import dev.penstock.internal.collapse.CollapsingRule;
import dev.penstock.internal.collapse.EngineArguments;
import dev.penstock.internal.collapse.FoldingRule;
import dev.penstock.internal.collapse.ReplacingRule;
import dev.penstock.internal.collapse.VersionedCollapsingRule;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.setting.Setting;
import dev.penstock.internal.setting.SettingTable;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.syntax.Definition.TableDefinition;
import dev.penstock.internal.syntax.EngineClause;
import java.util.Optional;

/** A table of the MergeTree family. */
public record MergeTree(Table table, EngineClause clause, Settings settings) {
    private static final SettingTable SETTINGS = new SettingTable();
    public static final Setting<Long> INDEX_GRANULARITY =
            SETTINGS.add(Setting.number("index_granularity", 8192, 1, Long.MAX_VALUE));
    public static final Setting<Boolean> ALLOW_NULLABLE_KEY = SETTINGS.add(Setting.flag("allow_nullable_key", false));
    private static final Setting<Boolean> ALLOW_LOOSE_DIMENSIONS =
            SETTINGS.add(Setting.flag("allow_dimensions_outside_sorting_key", false));
    private static final Setting<Long> DEDUPLICATION_WINDOW =
            SETTINGS.add(Setting.number("non_replicated_deduplication_window", 0));

    static {
        SETTINGS.addNeedless(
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

    public static Optional<MergeTree> of(Table table) {
        if (!(table.definition() instanceof TableDefinition definition
                && TableEngine.of(definition.engine()).hasParts())) {
            return Optional.empty();
        }
        return Optional.of(new MergeTree(
                table,
                definition.engine(),
                new Settings(SETTINGS).with(definition.engine().settings().texts())));
    }

    /** How many of its latest blocks the table remembers. */
    public long deduplicationWindow() {
        return settings.get(DEDUPLICATION_WINDOW);
    }

    /** Empty where rows with equal keys are all kept. */
    public Optional<CollapseRule> collapseRule() {
        EngineArguments arguments = new EngineArguments(clause, table.storedFields());
        return switch (TableEngine.of(clause)) {
            case REPLACING_MERGE_TREE -> Optional.of(ReplacingRule.of(arguments));
            case SUMMING_MERGE_TREE -> Optional.of(FoldingRule.summing(arguments));
            case AGGREGATING_MERGE_TREE -> Optional.of(FoldingRule.aggregating(arguments));
            case COALESCING_MERGE_TREE -> Optional.of(FoldingRule.coalescing(arguments));
            case COLLAPSING_MERGE_TREE -> Optional.of(CollapsingRule.of(arguments));
            case VERSIONED_COLLAPSING_MERGE_TREE -> Optional.of(VersionedCollapsingRule.of(arguments));
            default -> {
                if (!clause.arguments().isEmpty()) {
                    throw new PenstockException(
                            BAD_ARGUMENTS, "MergeTree takes no arguments. Use ORDER BY and PARTITION BY");
                }
                yield Optional.empty();
            }
        };
    }

    /** Refuses a new table whose engine would keep an arbitrary value of a column, next to aggregated ones. */
    public void checkDimensions() {
        if (TableEngine.of(clause) == TableEngine.AGGREGATING_MERGE_TREE && !settings.get(ALLOW_LOOSE_DIMENSIONS)) {
            FoldingRule.requireOnlyFolds(
                    new EngineArguments(clause, table.storedFields()), ALLOW_LOOSE_DIMENSIONS.name());
        }
    }
}

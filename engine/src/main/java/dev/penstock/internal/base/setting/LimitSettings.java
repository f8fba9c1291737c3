package dev.penstock.internal.base.setting;

import com.google.common.math.LongMath;
import java.math.RoundingMode;
import java.util.Set;

/** The limits on what a query reads, groups and returns. 0 is no limit. */
public final class LimitSettings {
    static final SettingRegistry TABLE = new SettingRegistry();

    /** The overflow mode that fails the query. The others cut it short. */
    public static final String THROW = "throw";

    public static final Setting<Long> ROWS_TO_READ = limit("max_rows_to_read");
    public static final Setting<Long> BYTES_TO_READ = limit("max_bytes_to_read");
    public static final Setting<String> READ_OVERFLOW = mode("read_overflow_mode");
    public static final Setting<Long> GROUPS = limit("max_rows_to_group_by");
    public static final Setting<String> GROUP_OVERFLOW =
            TABLE.add(Setting.choice("group_by_overflow_mode", THROW, "break", "any"));
    public static final Setting<Long> RESULT_ROWS = limit("max_result_rows");
    public static final Setting<Long> RESULT_BYTES = limit("max_result_bytes");
    public static final Setting<String> RESULT_OVERFLOW = mode("result_overflow_mode");
    public static final Setting<String> TIMEOUT_OVERFLOW = mode("timeout_overflow_mode");
    public static final Setting<Long> PARTITIONS_TO_READ =
            TABLE.add(Setting.number("max_partitions_to_read", -1, Long.MIN_VALUE, Long.MAX_VALUE));
    public static final Setting<Boolean> FORCE_PRIMARY_KEY = TABLE.add(Setting.flag("force_primary_key", false));
    public static final Setting<Boolean> FORCE_PARTITION_KEY = TABLE.add(Setting.flag("force_index_by_date", false));
    public static final Setting<String> FORCE_SKIP_INDEXES = TABLE.add(Setting.text("force_data_skipping_indices", ""));
    private static final Setting<Long> BLOCK_ROWS = TABLE.add(Setting.number("max_block_size", 65_409));
    private static final Set<String> NAMES = TABLE.declared().keySet();

    private LimitSettings() {}

    /** For work that must see all its rows, such as a mutation or a materialized view. */
    public static Settings removeFrom(Settings settings) {
        return settings.without(NAMES);
    }

    /** Whether it is one of these, other than the modes that let a subquery go on with only some of its rows. */
    static boolean keepsSubqueriesWhole(String name) {
        return NAMES.contains(name) && !name.equals(READ_OVERFLOW.name()) && !name.equals(GROUP_OVERFLOW.name());
    }

    /** ClickHouse checks a limit after each block, so a query that is cut short gets the rest of its last block. */
    public static long inWholeBlocks(long rows, Settings settings) {
        long block = Math.max(1, settings.get(BLOCK_ROWS));
        return LongMath.saturatedMultiply(LongMath.divide(rows, block, RoundingMode.CEILING), block);
    }

    /** The text of the error for a limit that is exceeded. */
    public static String exceeded(String subject, Setting<Long> limit, Setting<String> mode, Settings settings) {
        return "Limit for %s exceeded: %s is %d. Narrow the query, raise the limit, or set %s = 'break'"
                .formatted(subject, limit.name(), settings.get(limit), mode.name());
    }

    private static Setting<Long> limit(String name) {
        return TABLE.add(Setting.number(name, 0));
    }

    private static Setting<String> mode(String name) {
        return TABLE.add(Setting.choice(name, THROW, "break"));
    }
}

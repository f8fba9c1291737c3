package dev.penstock.internal.base.setting;

import com.google.common.primitives.Doubles;

/** The settings that say whether a statement enters {@code system.query_log}, and how much of it. */
public final class LogSettings {
    static final SettingRegistry TABLE = new SettingRegistry();

    public static final Setting<Boolean> LOG_QUERIES = TABLE.add(Setting.flag("log_queries", true));
    public static final Setting<Boolean> LOG_SETTINGS = TABLE.add(Setting.flag("log_query_settings", true));
    public static final Setting<String> COMMENT = TABLE.add(Setting.text("log_comment", ""));

    /** In bytes. 0 means no limit. */
    public static final Setting<Long> CUT_TO_LENGTH = TABLE.add(Setting.number("log_queries_cut_to_length", 100_000));

    public static final Setting<Long> MIN_DURATION_MILLIS =
            TABLE.add(Setting.number("log_queries_min_query_duration_ms", 0));

    public static final Setting<String> MIN_TYPE = TABLE.add(Setting.choice(
            "log_queries_min_type",
            "QUERY_START",
            "QUERY_FINISH",
            "EXCEPTION_BEFORE_START",
            "EXCEPTION_WHILE_PROCESSING"));

    public static final Setting<Double> PROBABILITY =
            TABLE.add(new Setting<>("log_queries_probability", Double.class, 1.0, LogSettings::probability));

    private LogSettings() {}

    private static Double probability(String text) {
        Double value = Doubles.tryParse(text);
        if (value == null || !(value >= 0 && value <= 1)) {
            throw new IllegalArgumentException("a number from 0 to 1");
        }
        return value;
    }
}

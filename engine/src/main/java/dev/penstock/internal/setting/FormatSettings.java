package dev.penstock.internal.setting;

/** How text is read and written. Sessions, statements and Kafka tables all take these. */
public final class FormatSettings {
    public static final SettingTable TABLE = new SettingTable();

    public static final Setting<Boolean> ALLOW_LOSSY_VALUES =
            TABLE.add(Setting.flag("input_format_allow_lossy_values", false));
    public static final Setting<Boolean> NULL_AS_DEFAULT =
            TABLE.add(Setting.flag("input_format_null_as_default", true));

    private FormatSettings() {}
}

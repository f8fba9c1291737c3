package dev.penstock.internal.base.setting;

import java.time.Duration;

/** The settings of the table functions {@code file}, {@code url} and {@code s3}, and of inferring columns. */
public final class FileSettings {

    static final SettingRegistry TABLE = new SettingRegistry();

    public static final Setting<Boolean> FILE_TRUNCATE = flag("engine_file_truncate_on_insert", false);
    public static final Setting<Boolean> FILE_CREATE_NEW = flag("engine_file_allow_create_multiple_files", false);
    public static final Setting<Boolean> FILE_SKIP_MISSING = flag("engine_file_empty_if_not_exists", false);

    public static final Setting<Boolean> S3_TRUNCATE = flag("s3_truncate_on_insert", false);
    public static final Setting<Boolean> S3_CREATE_NEW = flag("s3_create_new_file_on_insert", false);
    public static final Setting<Boolean> S3_SKIP_MISSING = flag("s3_ignore_file_doesnt_exist", false);
    public static final Setting<Boolean> S3_REQUIRE_MATCH = flag("s3_throw_on_zero_files_match", false);

    public static final Setting<Boolean> URL_SKIP_MISSING = flag("http_skip_not_found_url_for_globs", true);
    public static final Setting<Long> URL_REDIRECTS = TABLE.add(Setting.number("max_http_get_redirects", 0));
    public static final Setting<Duration> URL_TIMEOUT =
            TABLE.add(Setting.seconds("http_receive_timeout", Duration.ofSeconds(30)));

    public static final Setting<Boolean> HIVE_PARTITIONING = flag("use_hive_partitioning", true);

    public static final Setting<Long> USE_INSERTED_COLUMNS =
            TABLE.add(Setting.number("use_structure_from_insertion_table_in_table_functions", 2, 0, 2));
    public static final Setting<Long> SAMPLE_ROWS =
            TABLE.add(Setting.number("input_format_max_rows_to_read_for_schema_inference", 25_000, 1, Long.MAX_VALUE));
    public static final Setting<Long> SAMPLE_BYTES = TABLE.add(
            Setting.number("input_format_max_bytes_to_read_for_schema_inference", 32 << 20, 1, Long.MAX_VALUE));
    public static final Setting<String> INFER_NULLABLE = TABLE.add(
            Setting.choice("schema_inference_make_columns_nullable", "3", "0", "1", "2", "auto", "false", "true"));

    private FileSettings() {}

    private static Setting<Boolean> flag(String name, boolean defaultValue) {
        return TABLE.add(Setting.flag(name, defaultValue));
    }
}

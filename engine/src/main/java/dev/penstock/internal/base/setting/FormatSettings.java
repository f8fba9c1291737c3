package dev.penstock.internal.base.setting;

import com.google.common.collect.Maps;

/** How text is read and written. Sessions, statements and Kafka tables all take these. */
public final class FormatSettings {
    public static final SettingRegistry TABLE = new SettingRegistry();

    public static final Setting<Boolean> ALLOW_LOSSY_VALUES = flag("input_format_allow_lossy_values", false);
    public static final Setting<Boolean> NULL_AS_DEFAULT = flag("input_format_null_as_default", true);
    public static final Setting<Boolean> DEFAULTS_FOR_OMITTED_FIELDS =
            flag("input_format_defaults_for_omitted_fields", true);
    public static final Setting<Boolean> SKIP_UNKNOWN_FIELDS = flag("input_format_skip_unknown_fields", true);
    public static final Setting<Boolean> USE_HEADER_NAMES = flag("input_format_with_names_use_header", true);
    public static final Setting<Boolean> USE_HEADER_TYPES = flag("input_format_with_types_use_header", true);
    public static final Setting<String> NAME_MATCHING =
            TABLE.add(Setting.choice("input_format_column_name_matching_mode", "auto", "match_case", "ignore_case"));
    public static final Setting<Long> ALLOW_ERRORS_NUMBER =
            TABLE.add(Setting.number("input_format_allow_errors_num", 0));
    public static final Setting<Double> ALLOW_ERRORS_RATIO =
            TABLE.add(new Setting<>("input_format_allow_errors_ratio", Double.class, 0.0, FormatSettings::ratio));

    public static final Setting<String> DECIMAL_SEPARATOR =
            TABLE.add(Setting.choice("input_format_decimal_separator", "auto", ".", ","));
    public static final Setting<String> DATE_TIME_INPUT =
            TABLE.add(Setting.choice("date_time_input_format", "best_effort", "best_effort_us", "basic"));
    public static final Setting<String> DATE_TIME_OUTPUT =
            TABLE.add(Setting.choice("date_time_output_format", "simple", "iso", "unix_timestamp"));
    public static final Setting<String> TRUE_TEXT = TABLE.add(Setting.text("bool_true_representation", "true"));
    public static final Setting<String> FALSE_TEXT = TABLE.add(Setting.text("bool_false_representation", "false"));
    public static final Setting<Boolean> DECIMAL_TRAILING_ZEROS = flag("output_format_decimal_trailing_zeros", false);
    public static final Setting<Boolean> IPV4_DEFAULT_ON_ERROR =
            flag("input_format_ipv4_default_on_conversion_error", false);
    public static final Setting<Boolean> IPV6_DEFAULT_ON_ERROR =
            flag("input_format_ipv6_default_on_conversion_error", false);

    public static final Setting<Boolean> JSON_IMPORT_NESTED = flag("input_format_import_nested_json", true);
    public static final Setting<Boolean> JSON_BOOLS_AS_NUMBERS = flag("input_format_json_read_bools_as_numbers", true);
    public static final Setting<Boolean> JSON_BOOLS_AS_STRINGS = flag("input_format_json_read_bools_as_strings", true);
    public static final Setting<Boolean> JSON_NUMBERS_AS_STRINGS =
            flag("input_format_json_read_numbers_as_strings", true);
    public static final Setting<Boolean> JSON_OBJECTS_AS_STRINGS =
            flag("input_format_json_read_objects_as_strings", true);
    public static final Setting<Boolean> JSON_ARRAYS_AS_STRINGS =
            flag("input_format_json_read_arrays_as_strings", true);
    public static final Setting<Boolean> JSON_READ_TUPLES_AS_OBJECTS =
            flag("input_format_json_named_tuples_as_objects", true);
    public static final Setting<Boolean> JSON_IGNORE_UNKNOWN_ELEMENTS =
            flag("input_format_json_ignore_unknown_keys_in_named_tuple", true);
    public static final Setting<Boolean> JSON_DEFAULTS_FOR_MISSING_ELEMENTS =
            flag("input_format_json_defaults_for_missing_elements_in_named_tuple", true);
    public static final Setting<Boolean> JSON_THROW_ON_BAD_ESCAPE =
            flag("input_format_json_throw_on_bad_escape_sequence", true);
    public static final Setting<Boolean> JSON_SKIP_DUPLICATED_PATHS = flag("type_json_skip_duplicated_paths", false);
    public static final Setting<Boolean> INFER_DATES = flag("input_format_try_infer_dates", true);
    public static final Setting<Boolean> INFER_DATE_TIMES = flag("input_format_try_infer_datetimes", true);
    public static final Setting<Boolean> BINARY_READ_JSON_AS_STRING =
            flag("input_format_binary_read_json_as_string", false);
    public static final Setting<Boolean> BINARY_WRITE_JSON_AS_STRING =
            flag("output_format_binary_write_json_as_string", false);
    public static final Setting<Boolean> NATIVE_WRITE_JSON_AS_STRING =
            flag("output_format_native_write_json_as_string", false);
    public static final Setting<Boolean> NATIVE_FLATTENED =
            flag("output_format_native_use_flattened_dynamic_and_json_serialization", false);
    public static final Setting<Boolean> JSON_EMPTY_AS_DEFAULT = flag("input_format_json_empty_as_default", false);
    public static final Setting<Boolean> JSON_VARIABLE_COLUMNS =
            flag("input_format_json_compact_allow_variable_number_of_columns", false);
    public static final Setting<Boolean> JSON_QUOTE_INTEGERS = flag("output_format_json_quote_64bit_integers", false);
    public static final Setting<Boolean> JSON_QUOTE_FLOATS = flag("output_format_json_quote_64bit_floats", false);
    public static final Setting<Boolean> JSON_QUOTE_DENORMALS = flag("output_format_json_quote_denormals", false);
    public static final Setting<Boolean> JSON_QUOTE_DECIMALS = flag("output_format_json_quote_decimals", false);
    public static final Setting<Boolean> JSON_ESCAPE_SLASHES = flag("output_format_json_escape_forward_slashes", true);
    public static final Setting<Boolean> JSON_WRITE_TUPLES_AS_OBJECTS =
            flag("output_format_json_named_tuples_as_objects", true);
    public static final Setting<Boolean> JSON_ARRAY_OF_ROWS = flag("output_format_json_array_of_rows", false);
    public static final Setting<Boolean> JSON_VALIDATE_UTF8 = flag("output_format_json_validate_utf8", false);
    public static final Setting<Boolean> JSON_PRETTY_PRINT = flag("output_format_json_pretty_print", true);
    public static final Setting<Boolean> WRITE_STATISTICS = flag("output_format_write_statistics", true);

    public static final Setting<Character> CSV_DELIMITER =
            TABLE.add(new Setting<>("format_csv_delimiter", Character.class, ',', FormatSettings::delimiter));
    public static final Setting<String> CSV_NULL = TABLE.add(Setting.text("format_csv_null_representation", "\\N"));
    public static final Setting<Long> CSV_SKIP_LINES =
            TABLE.add(Setting.number("input_format_csv_skip_first_lines", 0));
    public static final Setting<Boolean> CSV_SINGLE_QUOTES = flag("format_csv_allow_single_quotes", false);
    public static final Setting<Boolean> CSV_DOUBLE_QUOTES = flag("format_csv_allow_double_quotes", true);
    public static final Setting<Boolean> CSV_TRIM = flag("input_format_csv_trim_whitespaces", true);
    public static final Setting<Boolean> CSV_EMPTY_AS_DEFAULT = flag("input_format_csv_empty_as_default", true);
    public static final Setting<Boolean> CSV_DETECT_HEADER = flag("input_format_csv_detect_header", true);
    public static final Setting<Boolean> CSV_VARIABLE_COLUMNS =
            flag("input_format_csv_allow_variable_number_of_columns", false);
    public static final Setting<Boolean> CSV_SKIP_TRAILING_LINES =
            flag("input_format_csv_skip_trailing_empty_lines", true);
    public static final Setting<Boolean> CSV_CR_ENDS_LINE = flag("input_format_csv_allow_cr_end_of_line", false);
    public static final Setting<Boolean> CSV_DEFAULT_ON_BAD_VALUES =
            flag("input_format_csv_use_default_on_bad_values", false);
    public static final Setting<Boolean> CSV_WRITE_CRLF = flag("output_format_csv_crlf_end_of_line", false);

    public static final Setting<String> TSV_NULL = TABLE.add(Setting.text("format_tsv_null_representation", "\\N"));
    public static final Setting<Long> TSV_SKIP_LINES =
            TABLE.add(Setting.number("input_format_tsv_skip_first_lines", 0));
    public static final Setting<Boolean> TSV_EMPTY_AS_DEFAULT = flag("input_format_tsv_empty_as_default", false);
    public static final Setting<Boolean> TSV_DETECT_HEADER = flag("input_format_tsv_detect_header", true);
    public static final Setting<Boolean> TSV_VARIABLE_COLUMNS =
            flag("input_format_tsv_allow_variable_number_of_columns", false);
    public static final Setting<Boolean> TSV_SKIP_TRAILING_LINES =
            flag("input_format_tsv_skip_trailing_empty_lines", false);
    public static final Setting<Boolean> TSV_WRITE_CRLF = flag("output_format_tsv_crlf_end_of_line", false);

    public static final Setting<String> CUSTOM_ESCAPING =
            TABLE.add(Setting.choice("format_custom_escaping_rule", "Escaped", "Quoted", "CSV", "JSON", "Raw"));
    public static final Setting<String> CUSTOM_FIELD_DELIMITER =
            TABLE.add(Setting.text("format_custom_field_delimiter", "\t"));
    public static final Setting<String> CUSTOM_BEFORE_ROW =
            TABLE.add(Setting.text("format_custom_row_before_delimiter", ""));
    public static final Setting<String> CUSTOM_AFTER_ROW =
            TABLE.add(Setting.text("format_custom_row_after_delimiter", "\n"));
    public static final Setting<String> CUSTOM_BETWEEN_ROWS =
            TABLE.add(Setting.text("format_custom_row_between_delimiter", ""));
    public static final Setting<String> CUSTOM_BEFORE_RESULT =
            TABLE.add(Setting.text("format_custom_result_before_delimiter", ""));
    public static final Setting<String> CUSTOM_AFTER_RESULT =
            TABLE.add(Setting.text("format_custom_result_after_delimiter", ""));
    public static final Setting<Boolean> CUSTOM_DETECT_HEADER = flag("input_format_custom_detect_header", true);
    public static final Setting<Boolean> CUSTOM_VARIABLE_COLUMNS =
            flag("input_format_custom_allow_variable_number_of_columns", false);
    public static final Setting<Boolean> CUSTOM_SKIP_TRAILING_LINES =
            flag("input_format_custom_skip_trailing_empty_lines", false);

    public static final Setting<String> REGEXP = TABLE.add(Setting.text("format_regexp", ""));
    public static final Setting<String> REGEXP_ESCAPING =
            TABLE.add(Setting.choice("format_regexp_escaping_rule", "Raw", "Escaped", "Quoted", "CSV", "JSON"));
    public static final Setting<Boolean> REGEXP_SKIP_UNMATCHED = flag("format_regexp_skip_unmatched", false);

    public static final Setting<Boolean> PROTOBUF_ONEOF_PRESENCE = flag("input_format_protobuf_oneof_presence", false);

    public static final Setting<Boolean> VALUES_EXPRESSIONS = flag("input_format_values_interpret_expressions", true);

    public static final Setting<Boolean> VALUES_TEMPLATES =
            flag("input_format_values_deduce_templates_of_expressions", true);
    public static final Setting<String> SCHEMA = TABLE.add(Setting.text("format_schema", ""));

    /** The URL is not validated here, because the error would quote the credentials in it. */
    public static final Setting<String> REGISTRY_URL = TABLE.add(Setting.text("format_avro_schema_registry_url", ""));

    public static final Setting<String> REGISTRY_SUBJECT =
            TABLE.add(Setting.text("output_format_avro_confluent_subject", ""));
    public static final Setting<Boolean> AVRO_ALLOW_MISSING_FIELDS =
            flag("input_format_avro_allow_missing_fields", false);
    public static final Setting<String> AVRO_CODEC =
            TABLE.add(Setting.choice("output_format_avro_codec", "snappy", "null", "deflate", "zstd"));
    public static final Setting<Long> AVRO_BLOCK_BYTES =
            TABLE.add(Setting.number("output_format_avro_sync_interval", 16_384, 32, 8 << 20));
    public static final Setting<String> MSGPACK_UUID =
            TABLE.add(Setting.choice("output_format_msgpack_uuid_representation", "ext", "str", "bin"));

    /** The revision of ClickHouse's protocol that Native is written for. */
    public static final Setting<Long> PROTOCOL_VERSION = TABLE.add(Setting.number("client_protocol_version", 0));

    public static final Setting<Boolean> NATIVE_LOW_CARDINALITY =
            TABLE.add(Setting.flag("low_cardinality_allow_in_native_format", true));

    public static final Setting<Boolean> ARROW_ALLOW_MISSING_COLUMNS =
            flag("input_format_arrow_allow_missing_columns", true);
    public static final Setting<Boolean> ARROW_STRINGS_AS_TEXT = flag("output_format_arrow_string_as_string", true);
    public static final Setting<Boolean> PARQUET_ALLOW_MISSING_COLUMNS =
            flag("input_format_parquet_allow_missing_columns", true);
    public static final Setting<Boolean> PARQUET_STRINGS_AS_TEXT = flag("output_format_parquet_string_as_string", true);
    public static final Setting<String> PARQUET_COMPRESSION = TABLE.add(Setting.choice(
            "output_format_parquet_compression_method", "zstd", "snappy", "lz4", "gzip", "brotli", "none"));

    public static final Setting<Long> PRETTY_MAXIMUM_ROWS =
            TABLE.add(Setting.number("output_format_pretty_max_rows", 1000, 1, 1_000_000));
    public static final Setting<Long> PRETTY_MAXIMUM_VALUE_WIDTH =
            TABLE.add(Setting.number("output_format_pretty_max_value_width", 10_000));
    public static final Setting<Boolean> PRETTY_FOOTER = flag("output_format_pretty_display_footer_column_names", true);
    public static final Setting<Long> PRETTY_FOOTER_ROWS =
            TABLE.add(Setting.number("output_format_pretty_display_footer_column_names_min_rows", 50));
    /** 0 turns the notes off. */
    public static final Setting<Long> PRETTY_NOTE_THRESHOLD =
            TABLE.add(Setting.number("output_format_pretty_single_large_number_tip_threshold", 1_000_000));

    public static final Setting<Boolean> PRETTY_ROW_NUMBERS = flag("output_format_pretty_row_numbers", true);

    static {
        TABLE.addKnown(
                Maps.filterKeys(ClickHouseSetting.OF_QUERIES, name -> name.matches("(input_|output_)?format_.*")));
        TABLE.addIgnored(
                "input_format_parallel_parsing",
                "output_format_parallel_formatting",
                "input_format_csv_allow_whitespace_or_tab_as_delimiter",
                "input_format_tsv_crlf_end_of_line",
                "input_format_values_accurate_types_of_literals",
                "input_format_avro_null_as_default",
                "input_format_arrow_case_insensitive_column_matching",
                "input_format_parquet_case_insensitive_column_matching",
                "output_format_arrow_compression_method",
                "input_format_protobuf_flatten_google_wrappers",
                "output_format_protobuf_nullables_with_google_wrappers",
                "output_format_pretty_color");
        TABLE.addFixed("output_format_pretty_fallback_to_vertical", "1", "0");
        TABLE.addUnsupported(
                "format_avro_schema_registry_connection_timeout",
                "format_avro_schema_registry_send_timeout",
                "format_avro_schema_registry_receive_timeout",
                "format_avro_schema_registry_max_retries",
                "format_avro_schema_registry_retry_initial_backoff_ms",
                "output_format_arrow_fixed_string_as_fixed_byte_array",
                "output_format_arrow_low_cardinality_as_dictionary",
                "output_format_parquet_row_group_size",
                "format_binary_max_array_size",
                "format_binary_max_string_size",
                "format_protobuf_use_autogenerated_schema",
                "format_schema_message_name",
                "format_schema_source",
                "input_format_binary_decode_types_in_binary_format",
                "output_format_avro_rows_in_file",
                "output_format_avro_string_column_pattern",
                "output_format_binary_encode_types_in_binary_format",
                "input_format_csv_enum_as_number",
                "input_format_tsv_enum_as_number",
                "input_format_csv_arrays_as_nested_csv",
                "input_format_force_null_for_omitted_fields",
                "input_format_json_map_as_array_of_tuples",
                "input_format_json_max_depth",
                "output_format_json_map_as_array_of_tuples",
                "output_format_json_skip_null_value_in_named_tuples",
                "output_format_pretty_grid_charset",
                "output_format_values_escape_quote_with_quote");
    }

    private FormatSettings() {}

    private static Setting<Boolean> flag(String name, boolean defaultValue) {
        return TABLE.add(Setting.flag(name, defaultValue));
    }

    private static Character delimiter(String text) {
        if (text.length() != 1 || text.charAt(0) > Byte.MAX_VALUE || "\"\r\n".contains(text)) {
            throw new IllegalArgumentException("one ASCII character that is no double quote or line break");
        }
        return text.charAt(0);
    }

    private static Double ratio(String text) {
        if (!text.matches("0?\\.[0-9]{1,18}|0|1(\\.0{1,18})?")) {
            throw new IllegalArgumentException("a number from 0 to 1");
        }
        return Double.valueOf(text);
    }
}

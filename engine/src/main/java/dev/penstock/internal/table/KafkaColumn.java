package dev.penstock.internal.table;

import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.type.Field;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;

/** The virtual columns of a Kafka table. All the rows of one message share their values. */
public enum KafkaColumn {
    TOPIC("_topic", "LowCardinality(String)"),
    TABLE("_table", "LowCardinality(String)"),
    KEY("_key", "String"),
    OFFSET("_offset", "UInt64"),
    PARTITION("_partition", "UInt64"),
    TIMESTAMP("_timestamp", "Nullable(DateTime)"),
    TIMESTAMP_MILLIS("_timestamp_ms", "Nullable(DateTime64(3))"),
    HEADER_NAMES("_headers.name", "Array(String)"),
    HEADER_VALUES("_headers.value", "Array(String)"),
    RAW_MESSAGE("_raw_message", "String"),
    ERROR("_error", "String"),
    TOMBSTONE("_tombstone", "UInt8");

    private final String columnName;
    private final String typeName;

    KafkaColumn(String columnName, String typeName) {
        this.columnName = columnName;
        this.typeName = typeName;
    }

    public Field field() {
        return new Field(columnName, Parser.type(typeName));
    }

    /** Those that every message has. */
    public static List<Field> fields() {
        return EnumSet.range(TOPIC, HEADER_VALUES).stream()
                .map(KafkaColumn::field)
                .toList();
    }

    /** With those that the table's settings ask for. */
    public static List<Field> fields(KafkaTable table) {
        List<Field> fields = new ArrayList<>(fields());
        if (table.errorMode() == ErrorMode.STREAM) {
            fields.addAll(List.of(RAW_MESSAGE.field(), ERROR.field()));
        }
        if (table.keepsTombstones()) {
            fields.add(TOMBSTONE.field());
        }
        return fields;
    }
}

package dev.penstock.internal.table;

import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.type.Field;
import java.util.Arrays;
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
    HEADER_VALUES("_headers.value", "Array(String)");

    private final String columnName;
    private final String typeName;

    KafkaColumn(String columnName, String typeName) {
        this.columnName = columnName;
        this.typeName = typeName;
    }

    public Field field() {
        return new Field(columnName, Parser.type(typeName));
    }

    public static List<Field> fields() {
        return Arrays.stream(values()).map(KafkaColumn::field).toList();
    }
}

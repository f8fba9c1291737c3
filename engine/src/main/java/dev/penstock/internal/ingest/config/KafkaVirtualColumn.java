package dev.penstock.internal.ingest.config;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.parse.Parser;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The virtual columns of a Kafka table. All the rows of one message share their values. */
public enum KafkaVirtualColumn {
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

    @SuppressWarnings("ImmutableEnumChecker") // Types are records of values.
    private final Field field;

    KafkaVirtualColumn(String columnName, String typeName) {
        this.field = new Field(columnName, Parser.type(typeName));
    }

    public Field field() {
        return field;
    }

    /** The value of a timestamp column. NULL where the message has no time, or one that the column cannot hold. */
    public @Nullable Long ticks(long millis) {
        long ticks = this == TIMESTAMP ? millis / 1000 : millis;
        return millis < 0 || ticks > (this == TIMESTAMP ? 0xFFFFFFFFL : Long.MAX_VALUE / 1000) ? null : ticks;
    }

    public static Set<KafkaVirtualColumn> ofEveryMessage() {
        return EnumSet.range(TOPIC, HEADER_VALUES);
    }

    /** Those that every message has. */
    public static List<Field> fields() {
        return ofEveryMessage().stream().map(KafkaVirtualColumn::field).toList();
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

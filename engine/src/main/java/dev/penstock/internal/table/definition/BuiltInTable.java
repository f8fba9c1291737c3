package dev.penstock.internal.table.definition;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.position.OffsetRange;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.Statement.Create;
import dev.penstock.internal.sql.syntax.TableName;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** The tables of the database {@code system} that store rows. Every node is a replica of each. */
public enum BuiltInTable {
    /** ClickHouse's columns, and then ours. */
    DEAD_LETTERS(
            "dead_letter_queue",
            """
            table_engine Enum8('Kafka' = 1, 'RabbitMQ' = 2), event_date Date, event_time DateTime,
            event_time_microseconds DateTime64(6), database LowCardinality(String), table LowCardinality(String),
            error String, raw_message String, kafka_topic_name String, kafka_partition UInt64, kafka_offset UInt64,
            kafka_key String, rabbitmq_exchange_name String, rabbitmq_message_id String,
            rabbitmq_message_timestamp DateTime, rabbitmq_message_redelivered UInt8,
            rabbitmq_message_delivery_tag UInt64, rabbitmq_channel_id String,
            kafka_timestamp Nullable(DateTime64(3)), `kafka_headers.name` Array(String), `kafka_headers.value` Array(String),
            kafka_tombstone UInt8, rows_kept UInt64, table_uuid UUID
            """,
            "ORDER BY (database, table, kafka_topic_name, kafka_partition, kafka_offset) TTL event_time + toIntervalDay(30)"),
    GAPS("kafka_gaps", """
            database String, table String, topic String, partition Int32, first_offset Int64, last_offset Int64,
            reason LowCardinality(String), event_time DateTime
            """, "ORDER BY (database, table, topic, partition, event_time, first_offset)"),
    OUTBOX("kafka_outbox", """
            database LowCardinality(String), table LowCardinality(String), batch LowCardinality(String), position UInt32,
            key Nullable(String), value String, timestamp_ms Nullable(Int64),
            `headers.name` Array(String), `headers.value` Array(String)
            """, "PARTITION BY batch ORDER BY position SETTINGS replicated_deduplication_window = 0");

    private final String name;
    private final String columns;
    private final String clauses;

    BuiltInTable(String name, String columns, String clauses) {
        this.name = name;
        this.columns = columns;
        this.clauses = clauses;
    }

    /** A row of {@link #GAPS}, in the order of its columns. */
    public static List<Object> gapRow(OffsetRange range, String reason, Instant now) {
        OffsetRange.Source source = range.source();
        return List.of(
                Bytes.of(source.database()),
                Bytes.of(source.table()),
                Bytes.of(source.topic()),
                (long) source.partition(),
                range.first(),
                range.last(),
                Bytes.of(reason),
                now.getEpochSecond());
    }

    public TableName tableName() {
        return new TableName(Database.SYSTEM, name);
    }

    public Table in(Snapshot snapshot) {
        return snapshot.catalog().table(tableName());
    }

    public TableDefinition definition(UUID host) {
        String statement = "CREATE TABLE t (%s) ENGINE = ReplicatedMergeTree('/system/%s', '%s') %s"
                .formatted(columns, name, host, clauses);
        return (TableDefinition) ((Create) Parser.statement(statement).statement()).definition();
    }
}

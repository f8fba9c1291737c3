package dev.penstock.internal.ingest.topic;


import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaSettingSources;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.KafkaTableFunction;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.TableName;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A topic that a query names by its brokers and its name, without a Kafka table. */
final class TopicAddress {
    private static final TableName NAME = new TableName(Database.DEFAULT, "kafka");

    private TopicAddress() {}

    /** Stands in for a Kafka table, whose group and format nothing asks for. */
    static Table table(KafkaTableFunction call, List<Field> fields, Snapshot snapshot, KafkaConfig config) {
        Map<String, String> collected =
                call.isCollection() ? KafkaSettingSources.collected(call.cluster(), snapshot, config) : Map.of();
        Map<String, Expression.Literal> settings =
                new HashMap<>(Map.of("kafka_group_name", literal("none"), "kafka_format", literal("RawBLOB")));
        // The collection may forbid overriding them.
        settings.keySet().removeAll(collected.keySet());
        if (!call.topic().equals(collected.get("kafka_topic_list"))) {
            settings.put("kafka_topic_list", literal(call.topic()));
        }
        Expression cluster = call.isCollection()
                ? new Expression.Identifier(List.of(call.cluster()), SourcePosition.NOWHERE)
                : literal(call.cluster());
        EngineClause engine =
                EngineClause.of("Kafka").withArguments(List.of(cluster)).withSettings(new SettingsClause(settings));
        TableDefinition definition =
                new TableDefinition(fields.stream().map(ColumnDeclaration::of).toList(), engine, "");
        return new Table(new UUID(0, 0), NAME, definition, Instant.EPOCH);
    }

    private static Expression.Literal literal(String text) {
        return new Expression.Literal(Bytes.of(text), SourcePosition.NOWHERE);
    }
}

package dev.penstock.internal.ingest.topic;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaSettingSources;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.KafkaTableFunction;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.SettingsClause;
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
        Map<String, Literal> settings =
                new HashMap<>(Map.of("kafka_group_name", Literal.of("none"), "kafka_format", Literal.of("RawBLOB")));
        // The collection may forbid overriding them.
        settings.keySet().removeAll(collected.keySet());
        if (!call.topic().equals(collected.get("kafka_topic_list"))) {
            settings.put("kafka_topic_list", Literal.of(call.topic()));
        }
        Expression cluster =
                call.isCollection() ? Expression.Identifier.of(call.cluster()) : Literal.of(call.cluster());
        EngineClause engine = EngineClause.of(KafkaStorage.ENGINE)
                .withArguments(List.of(cluster))
                .withSettings(new SettingsClause(settings));
        TableDefinition definition =
                new TableDefinition(fields.stream().map(ColumnDeclaration::of).toList(), engine, "");
        return new Table(new UUID(0, 0), NAME, definition, Instant.EPOCH);
    }
}

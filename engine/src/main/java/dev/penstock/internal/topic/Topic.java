package dev.penstock.internal.topic;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.analyze.TopicCall;
import dev.penstock.internal.catalog.Database;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.log.Reader;
import dev.penstock.internal.log.Survey;
import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.syntax.Definition.TableDefinition;
import dev.penstock.internal.syntax.EngineClause;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Place;
import dev.penstock.internal.syntax.SettingsClause;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.table.KafkaConfig;
import dev.penstock.internal.table.KafkaSources;
import dev.penstock.internal.table.KafkaTable;
import dev.penstock.internal.table.TopicPattern;
import dev.penstock.internal.type.Field;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A topic that a query names by its brokers and its name, without a Kafka table. */
final class Topic {
    private static final TableName NAME = new TableName(Database.DEFAULT, "kafka");

    private Topic() {}

    /** Stands in for a Kafka table, whose group and format nothing asks for. */
    static Table table(TopicCall call, List<Field> fields, Snapshot snapshot, KafkaConfig config) {
        Map<String, String> collected =
                call.isCollection() ? KafkaSources.collected(call.cluster(), snapshot, config) : Map.of();
        Map<String, Expression.Literal> settings =
                new HashMap<>(Map.of("kafka_group_name", literal("none"), "kafka_format", literal("RawBLOB")));
        // The collection may forbid overriding them.
        settings.keySet().removeAll(collected.keySet());
        if (!call.topic().equals(collected.get("kafka_topic_list"))) {
            settings.put("kafka_topic_list", literal(call.topic()));
        }
        Expression cluster = call.isCollection()
                ? new Expression.Identifier(List.of(call.cluster()), Place.NOWHERE)
                : literal(call.cluster());
        EngineClause engine =
                EngineClause.of("Kafka").withArguments(List.of(cluster)).withSettings(new SettingsClause(settings));
        TableDefinition definition =
                new TableDefinition(fields.stream().map(ColumnDeclaration::of).toList(), engine, "");
        return new Table(new UUID(0, 0), NAME, definition, Instant.EPOCH);
    }

    private static Expression.Literal literal(String text) {
        return new Expression.Literal(Bytes.of(text), Place.NOWHERE);
    }

    /** Fails unless each topic that the table names exists. */
    static Survey survey(KafkaTable table, Reader reader) {
        Survey metadata = reader.survey().requireComplete();
        for (String topic : table.topics()) {
            if (!TopicPattern.isPattern(topic) && !metadata.topicIds().containsKey(topic)) {
                throw new PenstockException(
                        BAD_ARGUMENTS, "Topic " + topic + " does not exist at " + String.join(",", table.brokers()));
            }
        }
        return metadata;
    }
}

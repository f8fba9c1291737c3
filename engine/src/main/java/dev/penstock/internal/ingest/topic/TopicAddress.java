package dev.penstock.internal.ingest.topic;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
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
import dev.penstock.spi.SqlQuoting;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A topic that a query names by its brokers and its name, without a Kafka table. */
final class TopicAddress {
    static final TableName NAME = new TableName(Database.DEFAULT, "kafka");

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
        call.client().values().keySet().forEach(name -> requireAllowed(name, call));
        settings.putAll(call.client().values());
        Expression cluster =
                call.isCollection() ? Expression.Identifier.of(call.cluster()) : Literal.of(call.cluster());
        EngineClause engine = EngineClause.of(KafkaStorage.ENGINE)
                .withArguments(List.of(cluster))
                .withSettings(new SettingsClause(settings));
        TableDefinition definition =
                new TableDefinition(fields.stream().map(ColumnDeclaration::of).toList(), engine, "");
        return new Table(new UUID(0, 0), NAME, definition, Instant.EPOCH);
    }

    /** With a collection, a setting could send its password in the clear, or to a server with another certificate. */
    private static void requireAllowed(String setting, KafkaTableFunction call) {
        if (call.isCollection()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "A table function cannot override a named collection. Leave out " + SqlQuoting.name(setting));
        }
        if (!KafkaSettingSources.isClientProperty(setting)) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    SqlQuoting.name(setting)
                            + " is no setting of Kafka's client, as kafka_sasl_username is. Give format settings in the query's SETTINGS");
        }
    }
}

package dev.penstock.internal.ingest.topic;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.QUERY_NOT_ALLOWED;

import com.google.common.base.Suppliers;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.ExpressionReader;
import dev.penstock.internal.format.infer.NullablePolicy;
import dev.penstock.internal.format.infer.SchemaInference;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.ingest.client.KafkaClients;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.client.TopicReader;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.PartitionPosition;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.KafkaTableFunction;
import dev.penstock.internal.sql.analyze.TableInput;
import dev.penstock.internal.sql.parse.Parser;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Opens topics for one query. Nothing that it reads counts as consumed. */
public record TopicInputs(
        KafkaClients brokers,
        KafkaConfig config,
        SchemaSources schemas,
        ExpressionReader expressions,
        Snapshot snapshot,
        Settings settings) {
    public TableInput called(KafkaTableFunction call) {
        Function<List<Field>, KafkaTable> table =
                fields -> KafkaTable.of(TopicAddress.table(call, fields, snapshot, config), snapshot, config);
        KafkaTable sampled = table.apply(List.of());
        Settings combined = settings.withFallback(sampled.settings());
        SchemaInference inference = new SchemaInference(
                Suppliers.memoize(() -> TopicSample.of(sampled, brokers)), combined, schemas, Parser::type);
        String format = call.format().orElseGet(inference::format);
        List<Field> fields = call.structure()
                .map(TopicInputs::structure)
                .orElseGet(() -> inference.columns(format, NullablePolicy.ANYWHERE));
        KafkaTable kafka = table.apply(fields);
        return new TopicInput(
                brokers,
                kafka,
                new MessageFormat(format, combined, 0, fields, expressions, schemas),
                reader -> TopicAddress.requireMetadata(kafka, reader).ranges());
    }

    private static List<Field> structure(String text) {
        String advice = "The structure must be names with their types, as in 'id UInt64, name String'";
        Type type;
        try {
            type = Parser.type("Tuple(" + text + ")");
        } catch (PenstockException e) {
            throw new PenstockException(e.errorCode(), advice + ". " + e.getMessage(), e);
        }
        if (!(type instanceof TupleType tuple) || !tuple.isNamed()) {
            throw new PenstockException(BAD_ARGUMENTS, advice);
        }
        return tuple.fields();
    }

    /** The rows that a view of the Kafka table would get, if it were created now. */
    public TableInput unread(Table table) {
        if (!settings.get(QuerySettings.DIRECT_SELECT)) {
            throw new PenstockException(
                    QUERY_NOT_ALLOWED,
                    "Direct SELECT from the Kafka table %s needs %s = 1. Its rows are stored by a materialized view"
                            .formatted(table.name(), QuerySettings.DIRECT_SELECT.name()));
        }
        if (!snapshot.catalog().views(table.name()).isEmpty()) {
            throw new PenstockException(
                    QUERY_NOT_ALLOWED,
                    "Direct SELECT from " + table.name()
                            + " is not allowed while a materialized view reads it. Look at its topic with the table function kafka");
        }
        KafkaTable kafka = KafkaTable.of(table, snapshot, config);
        MessageFormat decoding = MessageFormat.of(kafka, table.storedFields(), expressions, schemas);
        return new TopicInput(brokers, kafka, decoding, reader -> unread(kafka, reader));
    }

    private Map<PartitionId, TopicMetadata.Range> unread(KafkaTable table, TopicReader reader) {
        TopicMetadata metadata = TopicAddress.requireMetadata(table, reader);
        StartOffsets starts = new StartOffsets(table, snapshot, metadata);
        Map<PartitionId, Long> offsets = starts.offsets(metadata.partitions(), reader.groupOffsets());
        Map<PartitionId, TopicMetadata.Range> ranges = new HashMap<>();
        metadata.ranges().forEach((partition, range) -> {
            long start = Optional.ofNullable(offsets.get(partition))
                    .or(() -> starts.position(partition)
                            .filter(ours -> !metadata.invalidates(partition, ours))
                            .map(PartitionPosition::firstUnreadOffset))
                    .orElse(range.start());
            ranges.put(partition, new TopicMetadata.Range(Math.max(start, range.start()), range.end()));
        });
        return ranges;
    }
}

package dev.penstock.internal.ingest.topic;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.QUERY_NOT_ALLOWED;

import com.google.common.base.Suppliers;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.infer.NullablePolicy;
import dev.penstock.internal.format.infer.SchemaInference;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.kafka.KafkaTopicReader;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import dev.penstock.internal.sql.analyze.ValuesExpressions;
import dev.penstock.internal.sql.context.KafkaTableFunction;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.table.query.QueryContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Opens topics for one query. Nothing that it reads counts as consumed. */
record TopicInputs(KafkaConfig config, QueryContext context) {
    TableInput called(KafkaTableFunction call) {
        requireAllowed("Table function kafka");
        if (call.isCollection()) {
            context.access().holder().require(Grant.of(Privilege.NAMED_COLLECTION, call.cluster()));
        }
        Snapshot snapshot = context.snapshot();
        SchemaSources schemas = context.schemas();
        Function<List<Field>, KafkaTable> table =
                fields -> KafkaTable.of(TopicAddress.table(call, fields, snapshot, config), snapshot, config);
        KafkaTable sampled = table.apply(List.of());
        if (call.kind() == KafkaTableFunction.Kind.TOPICS) {
            return TopicList.of(sampled);
        }
        boolean isSample = call.kind() == KafkaTableFunction.Kind.SAMPLE;
        Supplier<TopicSample> sample = Suppliers.memoize(() -> new TopicSample(sampled));
        Settings combined = context.settings().withFallback(sampled.settings());
        SchemaInference inference =
                new SchemaInference(() -> sample.get().forInference(), combined, schemas, Parser::type);
        String format = call.format().orElseGet(inference::format);
        List<Field> fields = call.structure()
                .map(TopicInputs::structure)
                .orElseGet(() -> NullablePolicy.infer(
                        combined, nulls -> inference.columns(format, isSample ? NullablePolicy.AS_SAMPLED : nulls)));
        MessageFormat decoding =
                new MessageFormat(format, combined, 0, fields, new ValuesExpressions(context), schemas);
        return isSample
                ? KafkaSampleRows.of(sample.get(), decoding)
                : new TopicInput(
                        table.apply(fields),
                        decoding,
                        reader -> reader.metadata().ranges());
    }

    private void requireAllowed(String use) {
        context.requireCallOut(
                use,
                Grant.of(Privilege.READ, Privilege.KAFKA),
                "To keep reading a topic, let a materialized view select from a Kafka table");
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
    TableInput unread(Table table) {
        requireAllowed("Direct SELECT from the Kafka table " + table.name());
        if (!context.settings().get(QuerySettings.DIRECT_SELECT)) {
            throw new PenstockException(
                    QUERY_NOT_ALLOWED,
                    "Direct SELECT from the Kafka table %s needs %s = 1. Its rows are stored by a materialized view"
                            .formatted(table.name(), QuerySettings.DIRECT_SELECT.name()));
        }
        if (!context.catalog().views(table.name()).isEmpty()) {
            throw new PenstockException(
                    QUERY_NOT_ALLOWED,
                    "Direct SELECT from " + table.name()
                            + " is not allowed while a materialized view reads it. Look at its topic with the table function kafka");
        }
        KafkaTable kafka = KafkaTable.of(table, context.snapshot(), config);
        return new TopicInput(
                kafka, MessageFormat.of(kafka, table.storedFields(), context), reader -> unread(kafka, reader));
    }

    private Map<PartitionId, TopicMetadata.Range> unread(KafkaTable table, KafkaTopicReader reader) {
        TopicMetadata metadata = reader.metadata();
        StartOffsets starts = new StartOffsets(table, context.snapshot(), metadata);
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

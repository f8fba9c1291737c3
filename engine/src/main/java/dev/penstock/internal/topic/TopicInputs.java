package dev.penstock.internal.topic;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.internal.error.ErrorCode.QUERY_NOT_ALLOWED;

import com.google.common.base.Suppliers;
import dev.penstock.internal.analyze.Input;
import dev.penstock.internal.analyze.TopicCall;
import dev.penstock.internal.catalog.Position;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.format.ExpressionReader;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.infer.Inference;
import dev.penstock.internal.infer.Nulls;
import dev.penstock.internal.log.Brokers;
import dev.penstock.internal.log.Reader;
import dev.penstock.internal.log.Survey;
import dev.penstock.internal.log.TopicPart;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.table.KafkaConfig;
import dev.penstock.internal.table.KafkaTable;
import dev.penstock.internal.type.Field;
import dev.penstock.internal.type.TupleType;
import dev.penstock.internal.type.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Opens topics for one query. Nothing that it reads counts as consumed. */
public record TopicInputs(
        Brokers brokers,
        KafkaConfig config,
        SchemaSources schemas,
        ExpressionReader expressions,
        Snapshot snapshot,
        Settings settings) {
    public Input called(TopicCall call) {
        Function<List<Field>, KafkaTable> table =
                fields -> KafkaTable.of(Topic.table(call, fields, snapshot, config), snapshot, config);
        KafkaTable sampled = table.apply(List.of());
        Settings combined = settings.over(sampled.settings());
        Inference inference =
                new Inference(Suppliers.memoize(() -> Sample.of(sampled, brokers)), combined, schemas, Parser::type);
        String format = call.format().orElseGet(inference::format);
        List<Field> fields =
                call.structure().map(TopicInputs::structure).orElseGet(() -> inference.columns(format, Nulls.ANYWHERE));
        KafkaTable kafka = table.apply(fields);
        return new TopicInput(
                brokers,
                kafka,
                new Decoding(format, combined, 0, fields, expressions, schemas),
                reader -> Topic.survey(kafka, reader).ranges());
    }

    private static List<Field> structure(String text) {
        String advice = "The structure must be names with their types, as in 'id UInt64, name String'";
        Type type;
        try {
            type = Parser.type("Tuple(" + text + ")");
        } catch (PenstockException e) {
            throw new PenstockException(e.code(), advice + ". " + e.getMessage(), e);
        }
        if (!(type instanceof TupleType tuple) || !tuple.isNamed()) {
            throw new PenstockException(BAD_ARGUMENTS, advice);
        }
        return tuple.fields();
    }

    /** The rows that a view of the Kafka table would get, if it were created now. */
    public Input unread(Table table) {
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
        Decoding decoding = Decoding.of(kafka, table.storedFields(), expressions, schemas);
        return new TopicInput(brokers, kafka, decoding, reader -> unread(kafka, reader));
    }

    private Map<TopicPart, Survey.Range> unread(KafkaTable table, Reader reader) {
        Survey metadata = Topic.survey(table, reader);
        Starts starts = new Starts(table, snapshot, metadata);
        Map<TopicPart, Long> offsets = starts.offsets(metadata.partitions(), reader.groupOffsets());
        Map<TopicPart, Survey.Range> ranges = new HashMap<>();
        metadata.ranges().forEach((partition, range) -> {
            long start = Optional.ofNullable(offsets.get(partition))
                    .or(() -> starts.position(partition)
                            .filter(ours -> !metadata.invalidates(partition, ours))
                            .map(Position::firstUnreadOffset))
                    .orElse(range.start());
            ranges.put(partition, new Survey.Range(Math.max(start, range.start()), range.end()));
        });
        return ranges;
    }
}

package dev.penstock.internal.ingest.topic;

import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.ExpressionReader;
import dev.penstock.internal.format.infer.NullablePolicy;
import dev.penstock.internal.format.infer.SampledMessage;
import dev.penstock.internal.format.infer.SchemaInference;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.config.KafkaVirtualColumn;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.sql.context.KafkaTableFunction;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.spi.Host;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The three statements that load a topic: a table for the rows, a Kafka table, and the view between them.
 *
 * @param faults why messages of the sample do not fit the inferred columns, one for each
 */
public record PipelineScaffold(String statements, int sampledCount, List<String> faults) {
    private static final int LONGEST_NAME = 180;
    private static final Pattern ID = Pattern.compile("(?i)(.*_)?(id|uuid|key)|(?-i:.*[a-z]I[dD])");

    /**
     * What is asked for.
     *
     * @param cluster the brokers, or the name of a collection that says how to reach them
     * @param name that of the table for the rows
     * @param config and the macros are those of the server that will run the statements
     */
    public record Request(
            String cluster,
            boolean isCollection,
            String topic,
            Optional<String> format,
            Optional<String> registry,
            Optional<String> name,
            KafkaConfig config,
            Map<String, String> macros) {}

    public static PipelineScaffold of(Request request, SchemaSources schemas) {
        KafkaTableFunction call = new KafkaTableFunction(
                KafkaTableFunction.Kind.SAMPLE,
                request.cluster(),
                request.isCollection(),
                SettingsClause.NONE,
                request.topic(),
                request.format(),
                Optional.empty());
        Snapshot empty = Snapshot.empty(UUID.randomUUID());
        KafkaTable table = KafkaTable.of(
                TopicAddress.table(call, List.of(), empty, request.config()),
                empty,
                request.config(),
                Host.Profile.lone(request.macros(), 0));
        List<SampledMessage> sample = new TopicSample(table).forInference();
        Map<String, String> given = new LinkedHashMap<>();
        request.registry().ifPresent(url -> given.put(FormatSettings.REGISTRY_URL.name(), url));
        Settings collected = QuerySettings.defaults().withFallback(table.settings());
        SchemaInference inference = new SchemaInference(() -> sample, collected.with(given), schemas, Parser::type);
        String format = call.format().orElseGet(inference::format);
        if (format.equalsIgnoreCase("AvroConfluent")) {
            // Older messages lack the fields that the latest schema has gained.
            given.put(FormatSettings.AVRO_ALLOW_MISSING_FIELDS.name(), "1");
        }
        List<Field> fields = inference.columns(format, NullablePolicy.AS_SAMPLED);
        ExpressionReader noExpressions = new ExpressionReader() {
            @Override
            public Object evaluate(Bytes expression, Type type) {
                throw PenstockException.unsupported("An expression in a sampled message");
            }

            @Override
            public Type type(String name) {
                return Parser.type(name);
            }
        };
        MessageFormat decoding = new MessageFormat(format, collected.with(given), 0, fields, noExpressions, schemas);

        String name = request.name().orElseGet(() -> tableName(call.topic()));
        Map<String, String> settings = new LinkedHashMap<>();
        if (!call.isCollection()) {
            settings.put("kafka_broker_list", call.cluster());
        }
        settings.put("kafka_topic_list", call.topic());
        settings.put("kafka_group_name", "penstock_" + tableName(name));
        settings.put("kafka_format", format);
        settings.putAll(given);
        settings.computeIfPresent(
                FormatSettings.REGISTRY_URL.name(), (setting, url) -> SecretMasking.withoutCredentials(url));
        String engine = KafkaStorage.ENGINE + (call.isCollection() ? "(" + SqlQuoting.name(call.cluster()) + ")" : "");
        return new PipelineScaffold(
                statements(name, fields, engine, settings), sample.size(), faults(sample, decoding));
    }

    private static String tableName(String topic) {
        String name = topic.replaceAll("[^A-Za-z0-9_]+", "_");
        return name.substring(0, Math.min(name.length(), LONGEST_NAME));
    }

    private static List<String> faults(List<SampledMessage> sample, MessageFormat decoding) {
        Decoder decoder = decoding.decoder();
        List<String> faults = new ArrayList<>();
        for (SampledMessage message : sample) {
            try {
                decoder.setOrigin(message.topic(), message.schemaHeader());
                decoder.decodeMessage(
                        message.value().array(), 0, message.value().length());
            } catch (DataException e) {
                faults.add(e.getMessage());
            }
        }
        return faults;
    }

    private static String statements(String name, List<Field> fields, String engine, Map<String, String> settings) {
        List<Field> stored = new ArrayList<>();
        List<String> selected = new ArrayList<>();
        Set<String> taken = fields.stream().map(Field::name).collect(Collectors.toCollection(HashSet::new));
        for (Field field : fields) {
            // Arrays with a dot in their names would be one Nested structure, and need equal lengths.
            boolean renamed =
                    field.type().kind() == TypeKind.ARRAY && field.name().contains(".");
            String column = renamed ? unused(field.name().replace('.', '_'), taken) : field.name();
            stored.add(new Field(column, field.type()));
            selected.add(quoted(field.name()) + (renamed ? " AS " + quoted(column) : ""));
        }
        Optional<String> key = sortingKey(stored);
        if (key.isEmpty()
                && !taken.contains(KafkaVirtualColumn.TIMESTAMP_MILLIS.field().name())) {
            String column = unused("kafka_time", taken);
            stored.add(new Field(column, new DateTime64Type(3, null)));
            selected.add("ifNull(_timestamp_ms, now64(3)) AS " + column);
            key = Optional.of(column);
        }
        return """
                CREATE TABLE %1$s
                (
                %4$s
                )
                ENGINE = MergeTree
                ORDER BY %5$s;

                CREATE TABLE %2$s
                (
                %6$s
                )
                ENGINE = %9$s
                SETTINGS
                %7$s;

                CREATE MATERIALIZED VIEW %3$s TO %1$s AS
                SELECT
                %8$s
                FROM %2$s;
                """.formatted(
                        quoted(name),
                        quoted(name + "_queue"),
                        quoted(name + "_load"),
                        declarations(stored),
                        key.map(PipelineScaffold::quoted).orElse("tuple()"),
                        declarations(fields),
                        lines(settings.entrySet().stream()
                                .map(setting -> setting.getKey() + " = " + SqlQuoting.string(setting.getValue()))),
                        lines(selected.stream()),
                        engine);
    }

    /** Events are mostly asked for by time. Rows that have none are most likely looked up by an id. */
    private static Optional<String> sortingKey(List<Field> fields) {
        return Stream.<Predicate<Field>>of(
                        field -> field.type().isDateTime(),
                        field -> field.type().isDate(),
                        field -> ID.matcher(field.name()).matches()
                                && (field.type().kind() == TypeKind.INTEGER
                                        || field.type().isText()
                                        || field.type().kind() == TypeKind.UUID))
                .flatMap(suitable -> fields.stream().filter(suitable))
                .map(Field::name)
                .findFirst();
    }

    private static String unused(String wanted, Set<String> taken) {
        String name = wanted;
        while (!taken.add(name)) {
            name += "_";
        }
        return name;
    }

    private static String declarations(List<Field> fields) {
        return lines(fields.stream().map(field -> quoted(field.name()) + " " + field.type()));
    }

    private static String lines(Stream<String> items) {
        return items.map(item -> "    " + item).collect(joining(",\n"));
    }

    /** Any name may be a keyword somewhere, as index is in a list of columns. */
    private static String quoted(String name) {
        return SqlQuoting.backquoted(name);
    }
}

package dev.penstock.internal.ingest.topic;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.ingest.client.Producers;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaSettingSources;
import dev.penstock.internal.ingest.config.KafkaSettings;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.config.KafkaVirtualColumn;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Outbox;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.KafkaTableFunction;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.RowSink;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.write.OutboxBacklog;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** The Kafka engine. Its views get the messages of its topics from a stream, and rows that are written to it are sent. */
public record KafkaStorage(Producers producers, KafkaConfig config) implements Storage {
    static final String ENGINE = "Kafka";

    /** The table's settings, as the context's named collections and the server's config complete them. */
    public static KafkaTable table(Table table, QueryContext context) {
        return KafkaTable.of(table, context.snapshot(), config(context));
    }

    public static KafkaConfig config(QueryContext context) {
        return context.storages().get(KafkaStorage.class).config;
    }

    private static boolean isKafka(Table table) {
        return table.engineName().equals(ENGINE);
    }

    public static Stream<Table> allIn(Catalog catalog) {
        return among(catalog.tables().stream());
    }

    /** For the code that is particular to Kafka, such as that of positions and dead letters. */
    public static Stream<Table> among(Stream<Table> tables) {
        return tables.filter(KafkaStorage::isKafka);
    }

    /** Returns the table, if it is a Kafka table. */
    public static Table require(Table table) {
        if (!isKafka(table)) {
            throw new PenstockException(
                    BAD_ARGUMENTS, table.name() + " is not a Kafka table: its engine is " + table.engineName());
        }
        return table;
    }

    @Override
    public List<String> engines() {
        return List.of(ENGINE);
    }

    @Override
    public TableInput read(Table table, boolean isFinal, QueryContext context) {
        return Storage.withoutFinal(table.name(), isFinal, new TopicInputs(config, context).unread(table));
    }

    /** The table function {@code kafka}. */
    public TableInput read(KafkaTableFunction call, QueryContext context) {
        return new TopicInputs(config, context).called(call);
    }

    @Override
    public void write(Table table, Block block, RowSink sink, QueryContext context) {
        KafkaTable kafka = table(table, context);
        MessageEncoder encoder = new MessageEncoder(kafka, context.schemas());
        Optional<Outbox> outbox = sink.isFromView() ? outbox(kafka, context) : Optional.empty();
        sink.addMessages(
                roomBytes -> EncodedMessages.of(() -> producers.writer(kafka), outbox, encoder.of(block), roomBytes));
    }

    /** A table that now accepts at least once still uses its outbox until that is empty, so that no message overtakes. */
    private static Optional<Outbox> outbox(KafkaTable kafka, QueryContext context) {
        UUID id = kafka.outboxId(context.snapshot());
        Optional<OutboxBacklog> backlog = OutboxBacklog.find(
                        id, context.transactions().latest())
                .filter(found -> !found.batches().isEmpty());
        backlog.ifPresent(OutboxBacklog::requireRoom);
        return kafka.sendsExactlyOnce() || backlog.isPresent()
                ? Optional.of(Outbox.of(id, kafka.topics().get(0), kafka.table(), context.snapshot()))
                : Optional.empty();
    }

    @Override
    public Set<Feature> features() {
        return Set.of(Feature.STREAMING, Feature.SHARED);
    }

    @Override
    public EngineClause withNamedSettings(EngineClause clause) {
        return KafkaSettings.withNamedSettings(clause);
    }

    @Override
    public void check(Table before, Table table, QueryContext context) {
        Principal user = context.access().holder();
        if (!user.has(Grant.of(Privilege.TABLE_ENGINE, ENGINE))) {
            user.require(Grant.of(Privilege.READ, Privilege.KAFKA));
            user.require(Grant.of(Privilege.WRITE, Privilege.KAFKA));
        }
        KafkaSettingSources.collection(table.engine())
                .ifPresent(name -> user.require(Grant.of(Privilege.NAMED_COLLECTION, name)));
        new KafkaTableChecks(context.snapshot(), config).checkChange(before, table, context.settings());
        Grant toCallRegistry = Grant.of(Privilege.READ, Privilege.URL);
        if (!user.has(toCallRegistry)
                && !table(table, context)
                        .settings()
                        .get(FormatSettings.REGISTRY_URL)
                        .isEmpty()) {
            user.require(toCallRegistry);
        }
    }

    @Override
    public void checkNew(Table table, QueryContext context) {
        KafkaTableChecks.checkPermissions(table(table, context), context.settings());
    }

    @Override
    public void checkRename(Table before, Table renamed, QueryContext context) {
        KafkaTable old = table(before, context);
        KafkaTable next = table(renamed, context);
        if (!List.of(old.brokers(), old.topics(), old.group())
                .equals(List.of(next.brokers(), next.topics(), next.group()))) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "The settings of " + before.name()
                            + " use its name as a macro, so under another name it would lose its place in Kafka");
        }
    }

    @Override
    public void checkViewTarget(Table table, QueryContext context) {
        MessageEncoder.requireWritable(table(table, context));
    }

    @Override
    public void checkPlacement(Table table, Snapshot snapshot, Optional<UUID> replaced) {
        new KafkaTableChecks(snapshot, config).requireOnePathForGroup(table, replaced);
    }

    @Override
    public void checkSharing(Table table, Table other, Snapshot own, Snapshot theirs, String neighbour) {
        if (!KafkaTable.of(table, own, config)
                .group()
                .equals(KafkaTable.of(other, theirs, config).group())) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    neighbour + " and another kafka_group_name. Tables that share positions need one group");
        }
    }

    @Override
    public List<String> pathAndReplica(Table table) {
        return KafkaTable.pathAndReplica(table);
    }

    @Override
    public EngineClause separated(Table table, String suffix, Snapshot snapshot) {
        Map<String, Expression.Literal> settings = new LinkedHashMap<>();
        settings.put(
                "kafka_group_name",
                Expression.Literal.of(KafkaTable.of(table, snapshot, config).group() + suffix));
        if (!table.placement().path().isEmpty()) {
            settings.put(
                    "kafka_keeper_path", Expression.Literal.of(table.placement().path() + suffix));
        }
        EngineClause engine = withNamedSettings(table.engine());
        return engine.withSettings(engine.settings().then(new SettingsClause(settings)));
    }

    @Override
    public Optional<String> missingSecrets(Table table, QueryContext context) {
        return table(table, context).missingSecrets();
    }

    @Override
    public List<Field> virtualColumns() {
        return KafkaVirtualColumn.fields();
    }

    @Override
    public List<Field> virtualColumnsForViews(Table table, QueryContext context) {
        return KafkaVirtualColumn.fields(table(table, context));
    }
}

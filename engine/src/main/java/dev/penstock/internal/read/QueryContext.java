package dev.penstock.internal.read;

import static dev.penstock.internal.error.ErrorCode.ILLEGAL_FINAL;
import static dev.penstock.internal.error.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;
import static dev.penstock.internal.error.ErrorCode.QUERY_NOT_ALLOWED;
import static dev.penstock.internal.error.ErrorCode.READONLY;

import dev.penstock.internal.analyze.Analyzer;
import dev.penstock.internal.analyze.Context;
import dev.penstock.internal.analyze.Input;
import dev.penstock.internal.analyze.PlanInput;
import dev.penstock.internal.analyze.TopicCall;
import dev.penstock.internal.catalog.Catalog;
import dev.penstock.internal.catalog.Database;
import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.function.Dictionary;
import dev.penstock.internal.govern.Caller;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Relation.Limit;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.syntax.Definition.PlainViewDefinition;
import dev.penstock.internal.syntax.SettingsClause;
import dev.penstock.internal.syntax.Statement.Subject;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.table.Distributed;
import dev.penstock.internal.table.KafkaTable;
import dev.penstock.internal.table.MergeTree;
import dev.penstock.internal.table.TableEngine;
import dev.penstock.internal.topic.TopicInputs;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One statement's view of the node.
 *
 * @param substitutes stand in for tables, as a block of new rows does for the source of a materialized view
 * @param readsTopics holds only for a statement's own query. Stored text runs again and again, with nobody asking
 */
public record QueryContext(
        Node node,
        Snapshot snapshot,
        String currentDatabase,
        Settings settings,
        Instant now,
        Map<TableName, Supplier<Input>> substitutes,
        Nesting nesting,
        boolean readsTopics)
        implements Context {

    public Catalog catalog() {
        return snapshot.catalog();
    }

    public KafkaTable kafka(Table table) {
        return KafkaTable.of(table, snapshot, node.kafkaConfig());
    }

    public QueryContext readingTopics() {
        return new QueryContext(node, snapshot, currentDatabase, settings, now, substitutes, nesting, true);
    }

    public QueryContext substituting(TableName table, Supplier<Input> rows) {
        return new QueryContext(node, snapshot, currentDatabase, settings, now, Map.of(table, rows), nesting, false);
    }

    public QueryContext over(Snapshot other) {
        return new QueryContext(
                node, node.seen(other), currentDatabase, settings, now, substitutes, nesting, readsTopics);
    }

    /** As if the tables were stored, each in place of any that has its name. */
    public QueryContext assuming(List<Table> tables) {
        Snapshot assumed = snapshot;
        for (Table table : tables) {
            assumed = assumed.without(
                    Key.of(catalog().tableEvenIfDetached(table.name()).orElse(table))
                            .path());
            assumed = assumed.with(Key.of(table), assumed.entryWith(table), 0);
        }
        return over(assumed);
    }

    QueryContext withDefaultSettings() {
        return new QueryContext(
                node, snapshot, currentDatabase, QuerySettings.defaults(), now, substitutes, nesting, false);
    }

    /** For stored text, whose names mean the same whichever database a session is in. */
    public QueryContext in(String database) {
        return new QueryContext(node, snapshot, database, settings, now, substitutes, nesting, false);
    }

    /** For the query of a view or a dictionary, which reads whole tables. */
    public QueryContext within(TableName name) {
        return new QueryContext(
                node, snapshot, name.requireDatabase(), settings, now, Map.of(), nesting.entering(name), false);
    }

    public boolean hasRows(Relation relation) {
        Relation first = new Limit(relation, 0, OptionalLong.of(1));
        return node.executor().collect(Plan.of(first, List.of(Constant.of(1)))).rowCount() > 0;
    }

    @Override
    public Caller caller() {
        return node.job().caller();
    }

    @Override
    public Dictionary dictionary(String name) {
        return node.dictionaries().get(TableName.ofDotted(name).in(currentDatabase), this);
    }

    @Override
    public QueryContext with(SettingsClause clause) {
        return new QueryContext(
                node, snapshot, currentDatabase, settings.with(clause.texts()), now, substitutes, nesting, readsTopics);
    }

    @Override
    public @Nullable Object evaluate(Term term) {
        return node.executor().evaluate(term);
    }

    @Override
    public Input open(TableName name, boolean isFinal) {
        Supplier<Input> substitute = substitutes.get(name);
        if (substitute != null) {
            if (isFinal) {
                throw new PenstockException(
                        QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                        "A materialized view sees only the new rows of " + name + ", so FINAL cannot apply");
            }
            return substitute.get();
        }
        if (name.requireDatabase().equals(Database.SYSTEM)
                && catalog().find(name).isEmpty()) {
            SystemTable table = node.systemTables().table(name);
            return unlessFinal(
                    name, isFinal, BlockInput.of(table.fields(), table.rows().apply(snapshot, settings)));
        }
        if (InformationSchema.holds(name, catalog())) {
            return unlessFinal(
                    name, isFinal, new PlanInput(Analyzer.query(InformationSchema.view(name), withDefaultSettings())));
        }
        Table table = catalog().table(name);
        Optional<TableName> target = table.target();
        if (target.isPresent()) {
            return new ConvertedInput(table.columns(), within(name).open(target.get(), isFinal));
        }
        if (table.definition() instanceof PlainViewDefinition view) {
            return new ConvertedInput(table.columns(), new PlanInput(Analyzer.query(view.query(), within(name))));
        }
        if (table.is(Subject.DICTIONARY)) {
            Dictionary dictionary = node.dictionaries().get(name, this);
            return unlessFinal(name, isFinal, BlockInput.of(dictionary.fields(), dictionary.rows()));
        }
        if (TableEngine.KAFKA.isEngineOf(table)) {
            return unlessFinal(
                    name,
                    isFinal,
                    topics("Direct SELECT from the Kafka table " + name).unread(table));
        }
        if (TableEngine.DISTRIBUTED.isEngineOf(table)) {
            Input local =
                    within(name).open(Distributed.localTable(table, snapshot).name(), isFinal);
            return Distributed.isAlike(table, local.columns()) ? local : new ConvertedInput(table.columns(), local);
        }
        if (TableEngine.KEEPER_MAP.isEngineOf(table)) {
            return unlessFinal(name, isFinal, BlockInput.of(table, new KeeperMap(table, this).rows()));
        }
        Optional<MergeTree> tree = MergeTree.of(table);
        if (tree.isEmpty()) {
            return unlessFinal(name, isFinal, BlockInput.of(table, Block.ofRows(table.storedFields(), List.of())));
        }
        SequencedInput parts = new PartsInput(table, snapshot.parts(table), this);
        if (tree.get().collapseRule().isEmpty()) {
            return unlessFinal(name, isFinal, parts);
        }
        return isFinal || settings.get(QuerySettings.FINAL)
                ? CollapsedInput.forFinal(tree.get(), parts, settings.get(QuerySettings.FINAL_WITHIN_PARTITIONS), this)
                : parts;
    }

    @Override
    public Optional<Input> openView(TableName name, Supplier<Map<String, Term>> parameters) {
        return catalog()
                .tableEvenIfDetached(name)
                .filter(table -> table.definition() instanceof PlainViewDefinition)
                .map(table -> (PlainViewDefinition) catalog().table(name).definition())
                .map(view -> new PlanInput(Analyzer.query(view.query(), within(name), parameters.get())));
    }

    @Override
    public Input openTopic(TopicCall call) {
        return topics("Table function kafka").called(call);
    }

    private TopicInputs topics(String use) {
        if (!readsTopics) {
            throw new PenstockException(
                    QUERY_NOT_ALLOWED,
                    use
                            + " is allowed only in the query of a SELECT, an INSERT or a CREATE TABLE. To keep reading a topic, let a materialized view select from a Kafka table");
        }
        if (caller().user().readOnly()) {
            throw new PenstockException(
                    READONLY, use + " makes the server connect to a broker, which a read-only user cannot ask for");
        }
        return new TopicInputs(
                node.brokers(), node.kafkaConfig(), node.schemas(), new ValuesExpressions(this), snapshot, settings);
    }

    private static Input unlessFinal(TableName name, boolean isFinal, Input input) {
        if (isFinal) {
            throw new PenstockException(ILLEGAL_FINAL, "The engine of table " + name + " does not support FINAL");
        }
        return input;
    }
}

package dev.penstock.internal.node;

import static dev.penstock.internal.error.ErrorCode.ILLEGAL_FINAL;
import static dev.penstock.internal.error.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;
import static dev.penstock.internal.error.ErrorCode.QUERY_NOT_ALLOWED;
import static dev.penstock.internal.error.ErrorCode.READONLY;

import dev.penstock.internal.analyze.Analyzer;
import dev.penstock.internal.analyze.Input;
import dev.penstock.internal.analyze.PlanInput;
import dev.penstock.internal.analyze.TopicCall;
import dev.penstock.internal.catalog.Database;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.function.Dictionary;
import dev.penstock.internal.govern.Job;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.syntax.Definition.PlainViewDefinition;
import dev.penstock.internal.syntax.Statement.Subject;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.table.Distributed;
import dev.penstock.internal.table.MergeTree;
import dev.penstock.internal.table.TableEngine;
import dev.penstock.internal.topic.TopicInputs;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Opens a table of any engine as the analyzer's input. */
record Tables(QueryContext context) {
    Input open(TableName name, boolean isFinal) {
        Supplier<Input> substitute = context.substitutes().get(name);
        if (substitute != null) {
            if (isFinal) {
                throw new PenstockException(
                        QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                        "A materialized view sees only the new rows of " + name + ", so FINAL cannot apply");
            }
            return substitute.get();
        }
        if (name.requireDatabase().equals(Database.SYSTEM)
                && context.catalog().find(name).isEmpty()) {
            SystemTable table = context.node().systemTables().table(name);
            return unlessFinal(
                    name,
                    isFinal,
                    BlockInput.of(table.fields(), table.rows().apply(context.snapshot(), context.settings())));
        }
        if (InformationSchema.holds(name, context.catalog())) {
            return unlessFinal(
                    name,
                    isFinal,
                    new PlanInput(Analyzer.query(InformationSchema.view(name), context.withDefaultSettings())));
        }
        Table table = context.catalog().table(name);
        Optional<TableName> target = table.target();
        if (target.isPresent()) {
            return NarrowedInput.of(table.columns(), context.within(name).open(target.get(), isFinal));
        }
        if (table.definition() instanceof PlainViewDefinition view) {
            return new ConvertedInput(
                    table.columns(), new PlanInput(Analyzer.query(view.query(), context.within(name))));
        }
        if (table.is(Subject.DICTIONARY)) {
            Dictionary dictionary = context.node().dictionaries().get(name, context);
            return unlessFinal(name, isFinal, BlockInput.of(dictionary.fields(), dictionary.rows()));
        }
        if (TableEngine.KAFKA.isEngineOf(table)) {
            return unlessFinal(
                    name,
                    isFinal,
                    topics("Direct SELECT from the Kafka table " + name).unread(table));
        }
        if (TableEngine.DISTRIBUTED.isEngineOf(table)) {
            Input local = context.within(name)
                    .open(Distributed.localTable(table, context.snapshot()).name(), isFinal);
            return DistributedInput.of(table, local);
        }
        if (TableEngine.KEEPER_MAP.isEngineOf(table)) {
            return unlessFinal(name, isFinal, BlockInput.of(table, new KeeperMap(table, caughtUp()).rows()));
        }
        Optional<MergeTree> tree = MergeTree.of(table);
        if (tree.isEmpty()) {
            return unlessFinal(name, isFinal, BlockInput.of(table, Block.ofRows(table.storedFields(), List.of())));
        }
        SequencedInput parts = new PartsInput(table, context.snapshot().parts(table), context);
        if (tree.get().collapseRule().isEmpty()) {
            return unlessFinal(name, isFinal, parts);
        }
        return isFinal || context.settings().get(QuerySettings.FINAL)
                ? CollapsedInput.forFinal(
                        tree.get(), parts, context.settings().get(QuerySettings.FINAL_WITHIN_PARTITIONS), context)
                : parts;
    }

    /**
     * What a client has written to a KeeperMap through one node, it must read through any other. A statement starts
     * again, so that it sees all its tables at one moment. A stream's view reads only this table anew.
     */
    private QueryContext caughtUp() {
        Node node = context.node();
        if (node.job().isCaughtUp() || context.snapshot().host().profile().isLone()) {
            return context;
        }
        if (node.job() != Job.BACKGROUND) {
            throw new StaleSnapshotException();
        }
        node.committer().settle();
        return context.over(node.latest());
    }

    Optional<Input> openView(TableName name, Supplier<Map<String, Term>> parameters) {
        return context.catalog()
                .tableEvenIfDetached(name)
                .filter(table -> table.definition() instanceof PlainViewDefinition)
                .map(table ->
                        (PlainViewDefinition) context.catalog().table(name).definition())
                .map(view -> new PlanInput(Analyzer.query(view.query(), context.within(name), parameters.get())));
    }

    Input openTopic(TopicCall call) {
        return topics("Table function kafka").called(call);
    }

    private TopicInputs topics(String use) {
        if (!context.readsTopics()) {
            throw new PenstockException(
                    QUERY_NOT_ALLOWED,
                    use
                            + " is allowed only in the query of a SELECT, an INSERT or a CREATE TABLE. To keep reading a topic, let a materialized view select from a Kafka table");
        }
        if (context.caller().user().readOnly()) {
            throw new PenstockException(
                    READONLY, use + " makes the server connect to a broker, which a read-only user cannot ask for");
        }
        return new TopicInputs(
                context.node().brokers(),
                context.node().kafkaConfig(),
                context.node().schemas(),
                new ValuesExpressions(context),
                context.snapshot(),
                context.settings());
    }

    private static Input unlessFinal(TableName name, boolean isFinal, Input input) {
        if (isFinal) {
            throw new PenstockException(ILLEGAL_FINAL, "The engine of table " + name + " does not support FINAL");
        }
        return input;
    }
}

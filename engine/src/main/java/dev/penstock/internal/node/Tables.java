package dev.penstock.internal.node;

import static dev.penstock.internal.error.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;

import dev.penstock.internal.analyze.Analyzer;
import dev.penstock.internal.analyze.Input;
import dev.penstock.internal.analyze.PlanInput;
import dev.penstock.internal.analyze.TopicCall;
import dev.penstock.internal.catalog.Database;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.function.Dictionary;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.syntax.Definition.PlainViewDefinition;
import dev.penstock.internal.syntax.Statement.Subject;
import dev.penstock.internal.syntax.TableName;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * Opens whatever a query names as the analyzer's input: a table of any engine, a view, a dictionary or a system table.
 *
 * @param topics opens the table function {@code kafka}
 */
public record Tables(
        Storages storages,
        Dictionaries dictionaries,
        SystemTables systemTables,
        BiFunction<TopicCall, QueryContext, Input> topics) {
    Input open(TableName name, boolean isFinal, QueryContext context) {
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
            SystemTable table = systemTables.table(name);
            return Storage.withoutFinal(
                    name,
                    isFinal,
                    BlockInput.of(table.fields(), table.rows().apply(context.snapshot(), context.settings())));
        }
        if (InformationSchema.holds(name, context.catalog())) {
            return Storage.withoutFinal(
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
            Dictionary dictionary = dictionaries.get(name, context);
            return Storage.withoutFinal(name, isFinal, BlockInput.of(dictionary.fields(), dictionary.rows()));
        }
        return storages.of(table.engine()).read(table, isFinal, context);
    }

    Optional<Input> openView(TableName name, Supplier<Map<String, Term>> parameters, QueryContext context) {
        return context.catalog()
                .tableEvenIfDetached(name)
                .filter(table -> table.definition() instanceof PlainViewDefinition)
                .map(table ->
                        (PlainViewDefinition) context.catalog().table(name).definition())
                .map(view -> new PlanInput(Analyzer.query(view.query(), context.within(name), parameters.get())));
    }
}

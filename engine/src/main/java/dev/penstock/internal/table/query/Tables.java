package dev.penstock.internal.table.query;

import static dev.penstock.spi.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;

import dev.penstock.PenstockException;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.analyze.KafkaTableFunction;
import dev.penstock.internal.sql.analyze.PlanInput;
import dev.penstock.internal.sql.analyze.TableInput;
import dev.penstock.internal.sql.function.Dictionary;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.Definition.PlainViewDefinition;
import dev.penstock.internal.sql.syntax.Statement.ObjectKind;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.TimeZones;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
        BiFunction<KafkaTableFunction, QueryContext, TableInput> topics) {
    /** The system tables that show a session its own temporary tables. */
    private static final Set<String> LISTS_OF_TEMPORARY_TABLES = Set.of("tables", "columns");

    TableInput open(TableName name, boolean isFinal, QueryContext context) {
        Supplier<TableInput> substitute = context.substitutes().get(name);
        if (substitute != null) {
            if (isFinal) {
                throw new PenstockException(
                        QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                        "A materialized view sees only the new rows of " + name + ", so FINAL cannot apply");
            }
            return substitute.get();
        }
        Optional<QueryJob.ExternalTable> external = context.externalTable(name);
        if (external.isPresent()) {
            return Storage.withoutFinal(
                    name,
                    isFinal,
                    new PlanInput(Plan.scanning(
                            external.get().fields(), external.get().rows())));
        }
        context.job().observer().uses(name);
        if (name.requireDatabase().equals(Database.SYSTEM)
                && context.catalog().find(name).isEmpty()) {
            SystemTable table = systemTables.table(name);
            return Storage.withoutFinal(
                    name,
                    isFinal,
                    OwnQueriesInput.of(
                            name,
                            context.caller().user(),
                            TimeZones.withinServers(
                                    () -> table.rows().apply(shownIn(name, context), context.settings()))));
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
                    table.columns(), new PlanInput(Analyzer.view(view.query(), context.within(name), Map.of())));
        }
        if (table.is(ObjectKind.DICTIONARY)) {
            Dictionary dictionary = TimeZones.withinServers(() -> dictionaries.get(name, context));
            return Storage.withoutFinal(name, isFinal, DictionaryRows.input(dictionary));
        }
        return storages.of(table.engine()).read(table, isFinal, context);
    }

    private static Snapshot shownIn(TableName systemTable, QueryContext context) {
        return context.snapshot()
                .withTemporaryTablesOf(context.job()
                        .session()
                        .filter(unused -> LISTS_OF_TEMPORARY_TABLES.contains(systemTable.table())));
    }

    Optional<TableInput> openView(TableName name, Supplier<Map<String, Term>> parameters, QueryContext context) {
        return context.catalog()
                .tableEvenIfDetached(name)
                .filter(table -> table.definition() instanceof PlainViewDefinition)
                .map(table ->
                        (PlainViewDefinition) context.catalog().table(name).definition())
                .map(view -> {
                    context.job().observer().uses(name);
                    return new PlanInput(Analyzer.view(view.query(), context.within(name), parameters.get()));
                });
    }
}

package dev.penstock.internal.table.query;

import static dev.penstock.spi.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.meta.access.AccessContext;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.FileFunctionCall;
import dev.penstock.internal.sql.context.KafkaTableFunction;
import dev.penstock.internal.sql.context.PlanInput;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.Definition.PlainViewDefinition;
import dev.penstock.internal.sql.syntax.Statement.ObjectKind;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.access.BarrierInput;
import dev.penstock.internal.table.access.SystemTableRule;
import dev.penstock.internal.table.input.ConvertedInput;
import dev.penstock.internal.table.input.NarrowedInput;
import dev.penstock.spi.Account;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.TimeZones;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Opens whatever a query names as the analyzer's input: a table of any engine, a view, a dictionary or a system table.
 *
 * @param topics opens the table function {@code kafka}
 * @param files opens the table functions {@code file()}, {@code url()} and {@code s3()}
 * @param configuredUsers those of this node's config, whom a view may name as its definer
 */
public record Tables(
        Storages storages,
        DictionaryProvider dictionaries,
        SystemTables systemTables,
        BiFunction<KafkaTableFunction, QueryContext, TableInput> topics,
        BiFunction<FileFunctionCall, QueryContext, TableInput> files,
        List<Account> configuredUsers) {
    /** The system tables that show a session its own temporary tables. */
    private static final Set<String> LISTS_OF_TEMPORARY_TABLES = Set.of("tables", "columns");

    /** The system tables whose rows for any node follow from the store. The others tell of the running process. */
    private static final Set<String> MADE_FROM_SNAPSHOT = Set.of(
            "one",
            "clusters",
            "macros",
            "databases",
            "tables",
            "columns",
            "parts",
            "parts_columns",
            "detached_parts",
            "data_skipping_indices",
            "projections",
            "projection_parts");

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
        if (InformationSchema.holds(name, context.catalog())) {
            return Storage.withoutFinal(
                    name,
                    isFinal,
                    new PlanInput(Analyzer.query(InformationSchema.view(name), context.withDefaultSettings())));
        }
        boolean isDictionary = context.catalog()
                .find(name)
                .filter(table -> table.is(ObjectKind.DICTIONARY))
                .isPresent();
        return context.guard(name).open(isDictionary, () -> openUnguarded(name, isFinal, context));
    }

    private TableInput openUnguarded(TableName name, boolean isFinal, QueryContext context) {
        if (name.requireDatabase().equals(Database.SYSTEM)
                && context.catalog().find(name).isEmpty()) {
            SystemTable table = systemTables.table(name);
            if (context.isOfOtherNode() && !MADE_FROM_SNAPSHOT.contains(name.table())) {
                throw new PenstockException(
                        ErrorCode.NOT_IMPLEMENTED,
                        "Reading %s of another node is not supported. Ask each node for its own rows".formatted(name));
            }
            return Storage.withoutFinal(
                    name,
                    isFinal,
                    TimeZones.withinServers(() -> table.rows()
                            .apply(new SystemTable.Reading(
                                    shownIn(name, context),
                                    context.settings(),
                                    context.access().holder()))));
        }
        Table table = context.catalog().table(name);
        Optional<TableName> target = table.target();
        if (target.isPresent()) {
            // A materialized view gets a definer unasked, so it must not lift the reader's policies on its target.
            QueryContext inside = context.within(name)
                    .readingAs(context.asDefinerOf(table).access().filteredLike(context.access()));
            // An inner table has its view's grants and policies, which are applied already.
            return NarrowedInput.of(
                    table.columns(),
                    table.inner().isPresent()
                            ? openUnguarded(target.get(), isFinal, inside)
                            : inside.open(target.get(), isFinal));
        }
        if (table.definition() instanceof PlainViewDefinition) {
            return new ConvertedInput(table.columns(), viewRows(table, Map.of(), context));
        }
        if (table.is(ObjectKind.DICTIONARY)) {
            return Storage.withoutFinal(name, isFinal, TimeZones.withinServers(() -> dictionaries.rows(name, context)));
        }
        new TableRights(context).requireShownBehind(table, Privilege.SELECT);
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
                .filter(table -> table.definition() instanceof PlainViewDefinition
                        && SystemTableRule.showsTable(context.access().holder(), name))
                .map(table -> context.guard(name)
                        .open(false, () -> viewRows(context.catalog().table(name), parameters.get(), context)));
    }

    /** A view that runs with other rights hides what its query leaves out, as a row policy does. */
    private static TableInput viewRows(Table view, Map<String, Term> parameters, QueryContext context) {
        context.job().observer().uses(view.name());
        QueryContext inside = context.within(view.name());
        Function<QueryContext, TableInput> rows =
                own -> new PlanInput(Analyzer.view(view.query().orElseThrow(), own, parameters));
        AccessContext definer = inside.asDefinerOf(view).access();
        if (definer.equals(context.access())) {
            return rows.apply(inside);
        }
        QueryContext own = inside.readingAs(definer);
        return context.access().holder().seesEverything()
                ? rows.apply(own)
                : new BarrierInput(TimeZones.withinServers(() -> rows.apply(own)), unused -> List.of());
    }
}

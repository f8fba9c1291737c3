package dev.penstock.internal.table.write;

import static dev.penstock.spi.ErrorCode.THERE_IS_NO_COLUMN;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.exec.duckdb.ResultCursor;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.DefaultKind;
import dev.penstock.internal.sql.syntax.Definition.ViewDefinition;
import dev.penstock.internal.table.input.BlockInput;
import dev.penstock.internal.table.query.PlanDependencies;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.StoredColumnsPlanner;
import dev.penstock.internal.table.query.TableRights;
import dev.penstock.spi.SqlQuoting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Plans and runs what a materialized view makes of new rows. */
public final class MaterializedViews {
    private static final int MAXIMUM_DIAGNOSED_ROWS = 100;

    private MaterializedViews() {}

    /** A failing view is run again, column by column, to say which one fails. That is only done for few rows. */
    public static boolean isWorthDiagnosing(Block rows) {
        return rows.rowCount() <= MAXIMUM_DIAGNOSED_ROWS;
    }

    /** An error in the data names the view, and if it diagnoses, the column. */
    static void run(
            ViewPipeline.Branch branch,
            Supplier<TableInput> rows,
            boolean diagnoses,
            QueryContext context,
            Consumer<Block> pieces) {
        PlanExecutor executor = context.executor();
        Plan plan = branch.target()
                .plans()
                .get(
                        branch.view().id(),
                        rows,
                        context,
                        (newRows, dependencies) ->
                                plan(branch.view(), branch.target().table(), newRows, context, dependencies));
        UnaryOperator<DataException> locate = failure ->
                failure.within("view " + branch.view().name() + (diagnoses ? failingColumn(plan, executor) : ""));
        try (ResultCursor cursor =
                located(() -> executor.openWithoutCopying(plan, MemoryBudget.PRECOMPUTED_COLUMNS.bytes()), locate)) {
            Supplier<Optional<Block>> next =
                    () -> located(() -> cursor.next(Long.MAX_VALUE, MemoryBudget.VIEW_OUTPUT.bytes()), locate);
            for (Optional<Block> piece = next.get(); piece.isPresent(); piece = next.get()) {
                pieces.accept(piece.get());
            }
        }
    }

    private static <T> T located(Supplier<T> work, UnaryOperator<DataException> locate) {
        try {
            return work.get();
        } catch (DataException e) {
            throw locate.apply(e);
        }
    }

    /** Nothing if all of several columns fail, as they do when the fault is in a filter. */
    private static String failingColumn(Plan plan, PlanExecutor executor) {
        List<Plan.Output> failing = plan.outputs().stream()
                .filter(output -> fails(new Plan(plan.relation(), List.of(output)), executor))
                .toList();
        boolean singledOut = failing.size() == 1
                || (!failing.isEmpty() && failing.size() < plan.outputs().size());
        return singledOut ? ", column " + SqlQuoting.name(failing.get(0).name()) : "";
    }

    private static boolean fails(Plan plan, PlanExecutor executor) {
        try {
            executor.collect(plan);
            return false;
        } catch (DataException e) {
            return true;
        }
    }

    /** The stored columns of the target, which the view fills by name. */
    public static Plan plan(
            Table view,
            Table target,
            Supplier<TableInput> newRows,
            QueryContext caller,
            PlanDependencies dependencies) {
        QueryContext context = caller.asDefinerOf(view);
        context.storages().of(target.engine()).checkViewTarget(target, context);
        Plan selected = view.definition() instanceof ViewDefinition definition
                ? Analyzer.query(
                        definition.query(),
                        dependencies.watch(context.makingStatesFor(target)
                                .in(view.name().requireDatabase())
                                .substituting(
                                        view.source().orElseThrow(),
                                        () -> context.guard(view.source().orElseThrow())
                                                .open(false, newRows))))
                : passingOn(view, newRows.get());
        return matchedByName(view, selected, target, context, dependencies);
    }

    /** The stored columns of a refreshable view's target, computed from whole tables. */
    public static Plan planRefresh(Table view, QueryContext caller) {
        QueryContext context = caller.asDefinerOf(view);
        Table target = ViewPipeline.target(view, context);
        context.storages().of(target.engine()).checkViewTarget(target, context);
        if (!view.requireRefresh().appends()
                && context.storages().mergeTree(target).isEmpty()) {
            throw PenstockException.unsupported("REFRESH without APPEND into a " + target.engineName() + " table");
        }
        if (!view.requireRefresh().appends() && view.inner().isEmpty()) {
            context.access().holder().require(Privilege.DROP_TABLE, target.name());
        }
        PlanDependencies dependencies = new PlanDependencies();
        Plan selected = Analyzer.query(
                view.query().orElseThrow(),
                dependencies.watch(
                        context.makingStatesFor(target).in(view.name().requireDatabase())));
        return matchedByName(view, selected, target, context, dependencies);
    }

    private static Plan matchedByName(
            Table view, Plan selected, Table target, QueryContext context, PlanDependencies dependencies) {
        Set<String> writable = target.columns().stream()
                .filter(column -> !column.has(DefaultKind.ALIAS))
                .map(ColumnDeclaration::name)
                .collect(Collectors.toSet());
        Map<String, Term> given = new HashMap<>();
        for (Plan.Output output : selected.outputs()) {
            if (!writable.contains(output.name())) {
                throw new PenstockException(
                        THERE_IS_NO_COLUMN,
                        "View %s selects %s, but %s has no such column. Name it with AS%s"
                                .formatted(
                                        view.name(),
                                        SqlQuoting.name(output.name()),
                                        target.name(),
                                        Suggestions.hint(output.name(), writable)));
            }
            given.put(output.name(), output.variable());
        }
        if (view.inner().isPresent()) {
            new TableRights(context).requireInsertBehind(target, List.copyOf(given.keySet()));
        } else if (view.target().isPresent()) {
            new TableRights(context).requireInsert(target.name(), List.copyOf(given.keySet()));
        }
        return new StoredColumnsPlanner(target, given, Map.of(), context, dependencies).plan(selected.relation());
    }

    private static Plan passingOn(Table distributed, TableInput rows) {
        List<Plan.Output> outputs = distributed.columns().stream()
                .filter(ColumnDeclaration::isStored)
                .map(column -> new Plan.Output(column.name(), rows.variable(column.name())))
                .toList();
        return new Plan(rows.relation(), outputs);
    }

    /** No rows of a table, to plan its own expressions with. The listener hears which columns they read. */
    public static TableInput noRows(Table table, QueryContext context, Consumer<String> listener) {
        return noRows(table, context.storages().of(table.engine()).virtualColumns(), listener);
    }

    /** No rows of a view's source, to plan the view with. */
    public static TableInput noNewRows(Table source, QueryContext context, Consumer<String> listener) {
        return noRows(
                source,
                context.storages()
                        .find(source)
                        .map(storage -> storage.virtualColumnsForViews(source, context))
                        .orElse(List.of()),
                listener);
    }

    private static TableInput noRows(Table source, List<Field> virtual, Consumer<String> listener) {
        return new BlockInput(source.readableColumns(), virtual, 0, name -> {
            listener.accept(name);
            return new LongColumn();
        });
    }
}

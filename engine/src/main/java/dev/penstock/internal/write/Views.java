package dev.penstock.internal.write;

import static dev.penstock.internal.error.ErrorCode.THERE_IS_NO_COLUMN;

import dev.penstock.internal.analyze.Analyzer;
import dev.penstock.internal.analyze.Input;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.column.LongColumn;
import dev.penstock.internal.duckdb.Cursor;
import dev.penstock.internal.duckdb.Executor;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.error.Suggestions;
import dev.penstock.internal.node.BlockInput;
import dev.penstock.internal.node.Completion;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.setting.MemoryBudget;
import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.syntax.ColumnDeclaration.Role;
import dev.penstock.internal.syntax.Definition.ViewDefinition;
import dev.penstock.internal.type.Field;
import dev.penstock.internal.type.Quoting;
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
public final class Views {
    private static final int MAXIMUM_DIAGNOSED_ROWS = 100;

    private Views() {}

    /** A failing view is run again, column by column, to say which one fails. That is only done for few rows. */
    public static boolean isWorthDiagnosing(Block rows) {
        return rows.rowCount() <= MAXIMUM_DIAGNOSED_ROWS;
    }

    /** An error in the data names the view, and if it diagnoses, the column. */
    static void run(
            Pipeline.Branch branch,
            Supplier<Input> rows,
            boolean diagnoses,
            QueryContext context,
            Consumer<Block> pieces) {
        Executor executor = context.executor();
        Plan plan = plan(branch.view(), branch.target().table(), rows, context);
        UnaryOperator<DataException> locate = failure ->
                failure.within("view " + branch.view().name() + (diagnoses ? failingColumn(plan, executor) : ""));
        try (Cursor cursor = located(() -> executor.inPieces(plan), locate)) {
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
    private static String failingColumn(Plan plan, Executor executor) {
        List<Plan.Output> failing = plan.outputs().stream()
                .filter(output -> fails(new Plan(plan.relation(), List.of(output)), executor))
                .toList();
        boolean singledOut = failing.size() == 1
                || (!failing.isEmpty() && failing.size() < plan.outputs().size());
        return singledOut ? ", column " + Quoting.name(failing.get(0).name()) : "";
    }

    private static boolean fails(Plan plan, Executor executor) {
        try {
            executor.collect(plan);
            return false;
        } catch (DataException e) {
            return true;
        }
    }

    /** The stored columns of the target, which the view fills by name. */
    public static Plan plan(Table view, Table target, Supplier<Input> newRows, QueryContext context) {
        context.storages().of(target.engine()).checkViewTarget(target, context);
        Plan selected = view.definition() instanceof ViewDefinition definition
                ? Analyzer.query(
                        definition.query(),
                        context.in(view.name().requireDatabase())
                                .substituting(view.source().orElseThrow(), newRows))
                : passingOn(view, newRows.get());
        Set<String> writable = target.columns().stream()
                .filter(column -> !column.has(Role.ALIAS))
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
                                        Quoting.name(output.name()),
                                        target.name(),
                                        Suggestions.hint(output.name(), writable)));
            }
            given.put(output.name(), output.variable());
        }
        return new Completion(target, given, Map.of(), context).plan(selected.relation());
    }

    private static Plan passingOn(Table distributed, Input rows) {
        List<Plan.Output> outputs = distributed.columns().stream()
                .filter(ColumnDeclaration::isStored)
                .map(column -> new Plan.Output(column.name(), rows.variable(column.name())))
                .toList();
        return new Plan(rows.relation(), outputs);
    }

    /** No rows of a table, to plan its own expressions with. The listener hears which columns they read. */
    public static Input noRows(Table table, QueryContext context, Consumer<String> listener) {
        return noRows(table, context.storages().of(table.engine()).virtualColumns(), listener);
    }

    /** No rows of a view's source, to plan the view with. */
    public static Input noNewRows(Table source, QueryContext context, Consumer<String> listener) {
        return noRows(
                source,
                context.storages()
                        .find(source)
                        .map(storage -> storage.virtualColumnsForViews(source, context))
                        .orElse(List.of()),
                listener);
    }

    private static Input noRows(Table source, List<Field> virtual, Consumer<String> listener) {
        return new BlockInput(source.readableColumns(), virtual, 0, name -> {
            listener.accept(name);
            return new LongColumn();
        });
    }
}

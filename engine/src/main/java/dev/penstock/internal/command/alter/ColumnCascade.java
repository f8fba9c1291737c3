package dev.penstock.internal.command.alter;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.command.define.DdlCommands;
import dev.penstock.internal.command.define.DefinitionBatch;
import dev.penstock.internal.command.define.ViewBuilder;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.function.AggregateCallResolver;
import dev.penstock.internal.sql.function.ScalarCallResolver;
import dev.penstock.internal.sql.function.library.BuiltInFunctions;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.Alteration.AddColumns;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.Definition.ViewDefinition;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Query.Select;
import dev.penstock.internal.table.collapse.FoldingRule;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.lock.TableLocks;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * ADD COLUMN ... CASCADE. The columns go to a table, and from there down each materialized view that passes rows on one by
 * one, to its target. A view that groups rows is left as it is, since nothing tells what it should make of a new column.
 */
final class ColumnCascade {
    private final List<AddColumns> commands;
    private final QueryContext context;
    private final DefinitionBatch batch;
    private final List<Mutation> mutations = new ArrayList<>();

    ColumnCascade(List<AddColumns> commands, QueryContext context) {
        this.commands = commands;
        this.context = context;
        this.batch = new DefinitionBatch(context);
    }

    /** The ids of the tables that may change. */
    static Set<UUID> reachedFrom(Table table, QueryContext context) {
        Set<UUID> reached = new HashSet<>(Set.of(table.id()));
        downstream(table, context).forEach(next -> reached.addAll(reachedFrom(next, context)));
        return reached;
    }

    void run(Table table, TableLocks.TableLock lock) {
        if (!takesColumns(table, context)) {
            throw PenstockException.unsupported("ADD COLUMN ... CASCADE for engine " + table.engineName());
        }
        if (!context.catalog().views(table.name()).isEmpty()
                && downstream(table, context).findAny().isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "No view of " + table.name()
                            + " passes its rows on one by one, so CASCADE cannot tell what to do with"
                            + " a new column. Add it without CASCADE, and change a view with MODIFY QUERY");
        }
        // Under ON CLUSTER, another node may already have changed a table that they share.
        extend(table, context.transactions().ddlTask().isPresent());
        try (UncommittedParts files = new UncommittedParts(context)) {
            // A table with iceberg = 1 needs the new columns' defaults in its files.
            Mutation.catchUp(mutations, lock, files);
            files.commit(batch::applyTo);
        }
    }

    /** Targets come first, so that a view with an asterisk fits its target at every step. */
    private void extend(Table table, boolean isLenient) {
        downstream(table, context).forEach(next -> extend(next, true));
        List<Alteration> additions = commands.stream()
                .<Alteration>map(add -> new AddColumns(add.columns(), add.placement(), isLenient || add.lenient()))
                .toList();
        Mutation mutation = new Mutation(batch.context().table(table.name()), additions, batch.context());
        mutations.add(mutation);
        batch.add(mutation::redefine, mutation::swap);
        passingViews(table, context).forEach(view -> select(batch.context().table(view.name())));
    }

    private void select(Table view) {
        ViewBuilder builder = new ViewBuilder(batch.context());
        ViewDefinition definition = (ViewDefinition) view.definition();
        Select query = (Select) definition.query();
        List<String> selected = builder.selected(view).stream().map(Field::name).toList();
        List<Expression> items = new ArrayList<>(query.items());
        List<ColumnDeclaration> columns = new ArrayList<>(definition.columns());
        for (ColumnDeclaration added :
                commands.stream().flatMap(add -> add.columns().stream()).toList()) {
            if (!selected.contains(added.name())) {
                items.add(Expression.Identifier.of(added.name()));
            }
            if (columns.stream().noneMatch(column -> column.name().equals(added.name()))) {
                columns.add(added);
            }
        }
        Table widened = view.withDefinition(definition.withQuery(columns, query));
        batch.add(DdlCommands.viewChange(view, builder.withQuery(widened, query.withItems(items)), batch.context()));
    }

    /** The targets of the passing views, and the table that a Distributed or a Buffer table stands for. */
    private static Stream<Table> downstream(Table table, QueryContext context) {
        return Stream.concat(
                context.storages().chain(table, context.snapshot()).stream()
                        .skip(1)
                        .limit(1),
                passingViews(table, context)
                        .map(view -> context.table(view.target().orElseThrow())));
    }

    private static Stream<Table> passingViews(Table table, QueryContext context) {
        return context.catalog().views(table.name()).stream()
                .filter(view -> passesRows(((ViewDefinition) view.definition()).query(), table, context))
                .filter(view -> view.target()
                        .flatMap(context::find)
                        .filter(target -> context.storages().chain(target, context.snapshot()).stream()
                                .allMatch(each -> keepsRows(each, context)))
                        .isPresent());
    }

    private static boolean passesRows(Query query, Table source, QueryContext context) {
        AggregateCallResolver calls = new ScalarCallResolver(BuiltInFunctions.TABLE, context).aggregates();
        return query instanceof Select select
                && select.from() != null
                && select.from().leftmost() instanceof FromSource.NamedSource from
                && from.name().equals(source.name())
                && !select.distinct()
                && select.groupBy().keys().isEmpty()
                && select.expressions().noneMatch(calls::hasAggregate);
    }

    /** A table that sums rows would sum the new column, and a Kafka table would send it to the topic's readers. */
    private static boolean keepsRows(Table target, QueryContext context) {
        return takesColumns(target, context)
                && !context.storages().has(target, Storage.Feature.STREAMING)
                && context.storages()
                        .mergeTree(target)
                        .flatMap(MergeTree::collapseRule)
                        .filter(FoldingRule.class::isInstance)
                        .isEmpty();
    }

    private static boolean takesColumns(Table table, QueryContext context) {
        return table.definition() instanceof TableDefinition
                && !context.storages().has(table, Storage.Feature.IMPLIED_FINAL)
                && context.storages().rowEntries(table).isEmpty();
    }
}

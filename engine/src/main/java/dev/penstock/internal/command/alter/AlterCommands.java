package dev.penstock.internal.command.alter;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.CANNOT_ASSIGN_OPTIMIZE;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.spi.ErrorCode.SUPPORT_IS_DISABLED;
import static dev.penstock.spi.ErrorCode.THERE_IS_NO_COLUMN;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.command.define.DdlCommands;
import dev.penstock.internal.command.define.ViewBuilder;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.Alteration.ModifyComment;
import dev.penstock.internal.sql.syntax.Alteration.ModifyQuery;
import dev.penstock.internal.sql.syntax.Alteration.PartAction;
import dev.penstock.internal.sql.syntax.Alteration.PartitionCommand;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.Definition.ViewDefinition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.Alter;
import dev.penstock.internal.sql.syntax.Statement.Optimize;
import dev.penstock.internal.sql.syntax.Statement.Truncate;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.collapse.ReplacingRule;
import dev.penstock.internal.table.definition.BuiltInTable;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.lock.TableLeases;
import dev.penstock.internal.table.lock.TableLocks;
import dev.penstock.internal.table.merge.MergeOptions;
import dev.penstock.internal.table.merge.Merger;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.storage.ColumnUses;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Runs ALTER, TRUNCATE and OPTIMIZE. */
public record AlterCommands(Merger merger, QueryContext context) {
    public void alter(Alter alter) {
        List<Alteration> commands = alter.commands();
        boolean onlyDiscards = commands.stream().allMatch(command -> onlyDiscards(command, alter.table()));
        Table named = onlyDiscards ? evenIfBuiltIn(alter.table()) : table(alter.table());
        if (commands.stream().anyMatch(Alteration.ModifyRefresh.class::isInstance)) {
            named.requireRefresh();
        }
        if (named.target().isEmpty() && commands.stream().anyMatch(Alteration.ModifySecurity.class::isInstance)) {
            throw PenstockException.unsupported("MODIFY SQL SECURITY of anything but a materialized view");
        }
        Optional<Storage.Mutations> own = ownMutations(named);
        if (commands.stream().anyMatch(Alteration.MoveToDisk.class::isInstance)) {
            moveToDisk(storage(named, "MOVE"), commands);
        } else if (own.isPresent()) {
            own.get().alter(commands);
        } else if (named.target().isPresent()
                && commands.stream().anyMatch(Alteration.DefinitionCommand.class::isInstance)) {
            alterView(named, commands);
        } else if (commands.stream().noneMatch(PartitionCommand.class::isInstance)) {
            Table table = isStreaming(named) ? named : storage(named, "ALTER");
            if (ownMutations(table).isPresent()) {
                throw PenstockException.unsupported("Changing a " + table.engineName() + " through a view");
            }
            if (context.storages().has(table, Storage.Feature.IMPLIED_FINAL)) {
                collapseForDelete(table, commands);
            }
            mutate(table, commands);
        } else if (commands.stream().allMatch(PartitionCommand.class::isInstance)) {
            moveParts(
                    storage(named, "ALTER"),
                    commands.stream().map(PartitionCommand.class::cast).toList());
        } else {
            throw PenstockException.unsupported("An ALTER that changes both partitions and something else");
        }
    }

    /** Returns how many rows the table has lost. */
    public long mutate(Table table, List<Alteration> commands) {
        AtomicLong lostRows = new AtomicLong();
        withLock(
                Set.of(table.id()),
                (lock, fresh) -> lostRows.set(new Mutation(current(table, fresh), commands, fresh).run(lock)));
        return lostRows.get();
    }

    public void cascade(Statement.CascadeColumns cascade) {
        Table table = table(cascade.table());
        withLock(
                ColumnCascade.reachedFrom(table, context),
                (lock, fresh) -> new ColumnCascade(cascade.commands(), fresh).run(current(table, fresh), lock));
    }

    /** A batch of the outbox whose file is lost cannot be read for a DELETE, so it can be dropped whole. */
    private boolean onlyDiscards(Alteration command, TableName table) {
        return command instanceof Alteration.DeleteRows
                || command instanceof Alteration.ModifyTtl
                || (command instanceof PartitionCommand parts
                        && parts.action() == PartAction.DROP
                        && context.resolve(table).equals(BuiltInTable.OUTBOX.tableName()));
    }

    /** Deleting the row that a key shows must not bring back another, so the hidden ones are merged away first. */
    private void collapseForDelete(Table table, List<Alteration> commands) {
        if (!commands.stream()
                .allMatch(command -> command instanceof Alteration.DeleteRows || command instanceof ModifyComment)) {
            throw PenstockException.unsupported(
                    "An ALTER of a " + table.engineName() + " table other than DELETE or MODIFY COMMENT");
        }
        QueryJob job = context.job();
        try (TableLeases.Lease lease = context.transactions().locks().leases().acquire(Set.of(table.id()), job)) {
            context.snapshot().parts(table).stream()
                    .findFirst()
                    .ifPresent(part -> merger.optimize(table, part.partition().id(), true, MergeOptions.NONE, job));
        }
    }

    public void truncate(Truncate truncate) {
        if (!truncate.lenient() || context.find(truncate.table()).isPresent()) {
            Table named = evenIfBuiltIn(truncate.table());
            if (named.target().isPresent() && named.inner().isEmpty()) {
                throw new PenstockException(
                        BAD_ARGUMENTS,
                        "View " + named.name() + " holds no rows. Truncate its target, "
                                + named.target().get());
            }
            Table table = storage(named, "TRUNCATE");

            PartitionCommand dropAll = new PartitionCommand(PartAction.DROP, new Alteration.Parts.All(), null);
            ownMutations(table).ifPresentOrElse(Storage.Mutations::truncate, () -> moveParts(table, List.of(dropAll)));
        }
    }

    public void optimize(Optimize optimize) {
        Table table = storage(table(optimize.table()), "OPTIMIZE");
        if (context.storages().has(table, Storage.Feature.FLUSHED)) {
            return;
        }
        if (!context.storages().has(table, Storage.Feature.SORTED_PARTS)) {
            throw PenstockException.unsupported("OPTIMIZE for engine " + table.engineName());
        }
        MergeOptions options =
                options(optimize, context.storages().mergeTree(table).orElseThrow());
        List<String> partitions = context.snapshot().parts(table).stream()
                .filter(PartitionFilter.of(optimize.parts(), table, context))
                .map(part -> part.partition().id())
                .distinct()
                .toList();
        QueryJob job = context.job();
        try (TableLeases.Lease lease = context.transactions().locks().leases().acquire(Set.of(table.id()), job)) {
            partitions.forEach(id -> merger.optimize(table, id, optimize.isFinal(), options, job));
        }
    }

    private MergeOptions options(Optimize optimize, MergeTree tree) {
        if (optimize.cleansUp()
                && tree.collapseRule().filter(ReplacingRule.class::isInstance).isEmpty()) {
            throw new PenstockException(CANNOT_ASSIGN_OPTIMIZE, "CLEANUP is only for a ReplacingMergeTree");
        }
        if (optimize.cleansUp() && !tree.settings().get(MergeTree.ALLOW_CLEANUP)) {
            throw new PenstockException(
                    SUPPORT_IS_DISABLED, "CLEANUP needs the table setting " + MergeTree.ALLOW_CLEANUP.name() + " = 1");
        }
        if (optimize.distinctBy() == null) {
            return new MergeOptions(null, optimize.cleansUp());
        }
        tree.requireProjectionsRebuilt("DEDUPLICATE");
        return new MergeOptions(distinctColumns(tree.table(), optimize.distinctBy()), optimize.cleansUp());
    }

    private List<String> distinctColumns(Table table, List<Expression> given) {
        if (given.isEmpty()) {
            return table.storedFields().stream().map(Field::name).toList();
        }
        Set<String> columns = new LinkedHashSet<>();
        for (Expression element : given) {
            if (element instanceof Identifier name
                    && table.column(name.dotted()).isStored()) {
                columns.add(name.dotted());
            } else if (ExpressionPrinter.oneLine(element).equals("*")) {
                table.columns().stream()
                        .filter(ColumnDeclaration::isOrdinary)
                        .forEach(column -> columns.add(column.name()));
            } else {
                throw element.place()
                        .error(NOT_IMPLEMENTED, "DEDUPLICATE BY anything but stored columns or * is not supported");
            }
        }
        EngineClause clause = context.storages().mergeTree(table).orElseThrow().clause();
        if (!columns.containsAll(ColumnUses.of(clause.sortingKey(), table, context))
                || !columns.containsAll(ColumnUses.of(clause.partitionKey(), table, context))) {
            throw new PenstockException(
                    THERE_IS_NO_COLUMN, "DEDUPLICATE BY must name all the columns of ORDER BY and PARTITION BY");
        }
        return List.copyOf(columns);
    }

    private void alterView(Table before, List<Alteration> commands) {
        Table view = before;
        for (Alteration command : commands) {
            ViewDefinition old = (ViewDefinition) view.definition();
            if (command instanceof ModifyQuery modify) {
                view = new ViewBuilder(context).withQuery(view, modify.query());
            } else if (command instanceof ModifyComment modify) {
                view = view.withDefinition(old.withComment(modify.comment()));
            } else if (command instanceof Alteration.ModifySecurity modify) {
                view = new ViewBuilder(context).withSecurity(view, modify.security());
            } else if (command instanceof Alteration.ModifyRefresh modify) {
                view = new ViewBuilder(context).withRefresh(view, modify.refresh());
            } else {
                throw new PenstockException(
                        NOT_IMPLEMENTED,
                        "This ALTER is not supported for a materialized view. Alter its target, "
                                + view.target().orElseThrow());
            }
        }
        context.transactions().commitOrFail(DdlCommands.viewChange(before, view, context));
    }

    private void moveToDisk(Table table, List<Alteration> commands) {
        if (!context.storages().has(table, Storage.Feature.SORTED_PARTS)) {
            throw PenstockException.unsupported("MOVE for engine " + table.engineName());
        }
        if (commands.size() > 1) {
            throw PenstockException.unsupported("An ALTER that moves parts to a disk and has further commands");
        }
        Alteration.MoveToDisk move = (Alteration.MoveToDisk) commands.get(0);
        withLock(Set.of(table.id()), (lock, fresh) -> new MoveCommand(current(table, fresh), move, fresh).run(lock));
    }

    private void moveParts(Table table, List<PartitionCommand> commands) {
        if (context.storages().has(table, Storage.Feature.PROXY)) {
            throw PenstockException.unsupported(
                    "Truncating a " + table.engineName() + " table, or changing its partitions,");
        }
        Set<UUID> tables = new HashSet<>(Set.of(table.id()));
        commands.stream()
                .flatMap(command -> Stream.ofNullable(command.other()))
                .forEach(other -> tables.add(table(other).id()));
        withLock(tables, (lock, fresh) -> {
            try (UncommittedParts files = new UncommittedParts(fresh)) {
                new PartitionCommands(current(table, fresh), tables, files, fresh).run(commands, lock);
            }
        });
    }

    /** The work sees the tables as the statements before it have left them. */
    private void withLock(Set<UUID> tables, BiConsumer<TableLocks.TableLock, QueryContext> work) {
        try (TableLocks.TableLock lock = context.transactions().lock(tables);
                Snapshots.Pin pin = context.transactions().pin()) {
            work.accept(lock, context.over(pin.snapshot()));
        }
    }

    private static Table current(Table table, QueryContext fresh) {
        return fresh.catalog()
                .find(table.name())
                .filter(found -> found.id().equals(table.id()))
                .orElseThrow(Committer::changedMeanwhile);
    }

    private Table table(TableName name) {
        return context.catalog().table(Database.requireWritable(context.resolve(name)));
    }

    /** The rows of a system table that stores them may be thrown away. */
    private Table evenIfBuiltIn(TableName name) {
        return context.find(name).orElseGet(() -> table(name));
    }

    private Optional<Storage.Mutations> ownMutations(Table table) {
        return context.storages().find(table).flatMap(storage -> storage.mutations(table, context));
    }

    private boolean isStreaming(Table table) {
        return context.storages().has(table, Storage.Feature.STREAMING);
    }

    /** A materialized view stands for its target. */
    private Table storage(Table named, String statement) {
        Table table = named.target().map(context.catalog()::table).orElse(named);
        if (!(table.definition() instanceof TableDefinition) || isStreaming(table)) {
            throw PenstockException.unsupported(statement + " for engine " + table.engineName());
        }
        return table;
    }
}

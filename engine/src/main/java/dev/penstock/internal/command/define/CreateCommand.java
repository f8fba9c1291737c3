package dev.penstock.internal.command.define;

import static dev.penstock.spi.ErrorCode.INCORRECT_QUERY;
import static dev.penstock.spi.ErrorCode.REPLICA_ALREADY_EXISTS;
import static dev.penstock.spi.ErrorCode.TABLE_ALREADY_EXISTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.RefreshState;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.Definition.DictionaryDefinition;
import dev.penstock.internal.sql.syntax.Definition.PlainViewDefinition;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.Definition.ViewDefinition;
import dev.penstock.internal.sql.syntax.DictionaryClause;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.FromSource.NamedSource;
import dev.penstock.internal.sql.syntax.FromSource.QuerySource;
import dev.penstock.internal.sql.syntax.Statement.Create;
import dev.penstock.internal.sql.syntax.Statement.IfExists;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.dictionary.DictionarySource;
import dev.penstock.internal.table.query.DdlTaskContext;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * One CREATE, in two steps. Its tables are built first, which may be slow and holds nothing up. The commit that adds them
 * then checks again whatever that rested on.
 */
public final class CreateCommand {
    private final Create create;
    private final int index;
    private final QueryContext context;
    private final TableName name;
    private final List<Table> built;
    private final List<Table> tables;

    public CreateCommand(Create create, QueryContext context) {
        this(create, 0, context);
    }

    /** @param index its position among the statements of a PARALLEL WITH */
    CreateCommand(Create create, int index, QueryContext context) {
        this.create = create;
        this.index = index;
        this.context = context;
        this.name = DdlCommands.requireOwnName(create.name().in(context.currentDatabase()));
        this.built = isWanted(context.catalog()) ? build(create.definition()) : List.of();
        this.tables = placedIn(context.snapshot());
    }

    private List<Table> placedIn(Snapshot snapshot) {
        Optional<UUID> statement =
                context.transactions().ddlTask().map(task -> DdlTaskContext.idOfCreate(task.statement(), index));
        return built.stream()
                .map(table -> new KeeperPlacements(snapshot, context.storages())
                        .place(table, statement, snapshot.catalog().find(name)))
                .map(table -> requireRightsToShare(table, snapshot))
                .map(table -> context.settings().get(QuerySettings.CREATE_STOPPED) ? stopped(table) : table)
                .toList();
    }

    private Table stopped(Table table) {
        if (table.refresh().isPresent()) {
            return table.withStopped(true);
        }
        return context.storages().has(table, Storage.Feature.STREAMING) ? table.withDormant(true) : table;
    }

    /** A table that has the path of another has its rows too, under a name that may have other grants and policies. */
    private Table requireRightsToShare(Table table, Snapshot snapshot) {
        Principal user = context.access().holder();
        if (!user.has(Grant.of(Privilege.ALL))
                && snapshot.tablesEverywhere()
                        .filter(other ->
                                table.sharesPathWith(other) && !other.name().equals(table.name()))
                        .anyMatch(other -> !user.has(Privilege.ALL, other.name()))) {
            throw user.denial("Another table has the same path, and sharing it takes ALL on that table");
        }
        return table;
    }

    /** What the statement names comes last. There are none where IF NOT EXISTS has found the name taken. */
    public List<Table> tables() {
        return tables;
    }

    /** Returns false if another statement has taken the name meanwhile, and IF NOT EXISTS lets that stand. */
    public boolean addTo(Transaction transaction) {
        return addTo(transaction, false);
    }

    /** For a view that gets no new rows until a replay has filled it. */
    public void addPopulating(Transaction transaction) {
        if (!addTo(transaction, true)) {
            throw Committer.changedMeanwhile();
        }
    }

    private boolean addTo(Transaction transaction, boolean isPopulating) {
        Catalog catalog = transaction.snapshot().catalog();
        if (tables.isEmpty() || !isWanted(catalog)) {
            return false;
        }
        List<Table> placed = placedIn(transaction.snapshot());
        if (create.populates() && !placed.get(0).id().equals(tables.get(0).id())) {
            throw Committer.changedMeanwhile();
        }
        catalog.find(name).ifPresent(replaced -> DdlCommands.drop(replaced, transaction, context.storages()));
        placed.forEach(
                table -> transaction.put(isPopulating && table.source().isPresent() ? table.withDormant(true) : table));
        placed.forEach(table -> DdlCommands.requireConnected(table, context, transaction));
        if (create.definition() instanceof ViewDefinition view
                && view.refresh() != null
                && view.refresh().startsEmpty()) {
            transaction.put(
                    StoreKey.REFRESHES.child(placed.get(placed.size() - 1).id()), RefreshState.idleFrom(context.now()));
        }
        DdlCommands.recordReaders(transaction);
        return true;
    }

    /** For a CREATE whose rows are already written, and must not be committed without their table. */
    public void addOrFail(Transaction transaction) {
        if (!addTo(transaction)) {
            throw Committer.changedMeanwhile();
        }
    }

    private boolean isWanted(Catalog catalog) {
        catalog.database(name.requireDatabase());
        Optional<Table> existing = catalog.tableEvenIfDetached(name);
        if (existing.isEmpty()
                || (create.ifExists() == IfExists.REPLACE && !existing.get().detached())) {
            return true;
        }
        if (create.ifExists() == IfExists.KEEP) {
            return false;
        }
        throw DdlCommands.exists(
                TABLE_ALREADY_EXISTS, "Table " + name, existing.get().detached());
    }

    private List<Table> build(Definition definition) {
        if (definition instanceof ViewDefinition view) {
            return new ViewBuilder(context).build(name, view);
        }
        if (definition instanceof PlainViewDefinition view) {
            return List.of(new ViewBuilder(context).build(name, view));
        }
        if (definition instanceof DictionaryDefinition given) {
            DictionaryDefinition dictionary = new DictionarySource(name, given)
                    .createdBy(context.caller().user())
                    .mapSource((parameter, value) ->
                            value.equals(DictionaryClause.CURRENT_DATABASE) ? context.currentDatabase() : value);
            ColumnTypeResolver.resolve(dictionary.columns(), context);
            Table table = new Table(UUID.randomUUID(), name, dictionary, context.now());
            context.tables().dictionaries().check(table, context);
            return List.of(table.asRestored());
        }
        TableBuilder builder = new TableBuilder(context);
        TableDefinition table = completed((TableDefinition) definition);
        // A CREATE that has a query takes that query's settings after it.
        return List.of(
                create.origin() instanceof QuerySource
                        ? builder.build(name, table)
                        : builder.buildWithQuerySettings(name, table));
    }

    private TableDefinition completed(TableDefinition given) {
        if (create.origin() instanceof NamedSource model) {
            return like(context.table(model.name()), given);
        }
        if (create.origin() instanceof QuerySource source && given.columns().isEmpty()) {
            return given.withColumns(Analyzer.query(source.query(), context.callingOut()).fields().stream()
                    .map(ColumnDeclaration::of)
                    .toList());
        }
        return given;
    }

    /** Within the MergeTree family, the clauses that are not given are the model's too. */
    private TableDefinition like(Table model, TableDefinition given) {
        EngineClause engine = given.engine();
        if (engine.name().isEmpty()
                && model.isReplicated()
                && !ExpressionPrinter.oneLine(model.engine().arguments().get(0)).contains("{uuid}")) {
            throw new PenstockException(
                    REPLICA_ALREADY_EXISTS,
                    "The new table would have the path of " + model.name() + ". Give it an ENGINE of its own");
        }
        if (!(model.definition() instanceof TableDefinition original)) {
            if (engine.name().isEmpty()) {
                throw new PenstockException(
                        INCORRECT_QUERY, model.name() + " has no engine to copy. Give one with ENGINE");
            }
            return given.withColumns(model.columns());
        }
        boolean isMergeTree = hasSortedParts(engine.name().isEmpty() ? original.engine() : engine);
        boolean inherits = engine.name().isEmpty() || (isMergeTree && hasSortedParts(original.engine()));
        return new TableDefinition(
                original.columns().stream()
                        .map(column -> isMergeTree ? column : column.withTtl(null))
                        .toList(),
                isMergeTree ? original.indexes() : List.of(),
                original.constraints(),
                isMergeTree ? original.projections() : List.of(),
                inherits ? inheriting(engine, original.engine()) : engine,
                given.comment().isEmpty() ? original.comment() : given.comment());
    }

    private boolean hasSortedParts(EngineClause engine) {
        return context.storages().of(engine).features().contains(Storage.Feature.SORTED_PARTS);
    }

    private static EngineClause inheriting(EngineClause given, EngineClause model) {
        EngineClause named = given.name().isEmpty() ? model : given;
        EngineClause sorted = given.orderBy() == null && given.primaryKey() == null ? model : given;
        return new EngineClause(
                named.name(),
                named.arguments(),
                given.partitionBy() == null ? model.partitionBy() : given.partitionBy(),
                sorted.primaryKey(),
                sorted.orderBy(),
                given.sampleBy() == null ? sorted.sampleBy() : given.sampleBy(),
                given.ttl().isEmpty() ? named.ttl() : given.ttl(),
                named.settings().then(given.settings()));
    }
}

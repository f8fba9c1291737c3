package dev.penstock.internal.command.define;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.CANNOT_DETACH_DICTIONARY_AS_TABLE;
import static dev.penstock.spi.ErrorCode.DATABASE_ACCESS_DENIED;
import static dev.penstock.spi.ErrorCode.DATABASE_ALREADY_EXISTS;
import static dev.penstock.spi.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static dev.penstock.spi.ErrorCode.INCORRECT_QUERY;
import static dev.penstock.spi.ErrorCode.TABLE_ALREADY_EXISTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.TableReplicas;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.Action;
import dev.penstock.internal.sql.syntax.Statement.ChangeDatabase;
import dev.penstock.internal.sql.syntax.Statement.ChangeTable;
import dev.penstock.internal.sql.syntax.Statement.Create;
import dev.penstock.internal.sql.syntax.Statement.CreateDatabase;
import dev.penstock.internal.sql.syntax.Statement.DdlStatement;
import dev.penstock.internal.sql.syntax.Statement.ObjectKind;
import dev.penstock.internal.sql.syntax.Statement.Rename;
import dev.penstock.internal.sql.syntax.Statement.SetStopped;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.dictionary.DictionarySource;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storages;
import dev.penstock.internal.table.query.TableRights;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Runs DDL. A statement is checked and applied inside one commit, so it sees no other change meanwhile. */
public final class DdlCommands {
    private final Transaction transaction;
    private final QueryContext context;

    private DdlCommands(Transaction transaction, QueryContext context) {
        this.transaction = transaction;
        this.context = context;
    }

    public static void execute(DdlStatement statement, QueryContext context) {
        context.transactions().commitOrFail(changes(statement, context));
    }

    private static Consumer<Transaction> changes(DdlStatement statement, QueryContext context) {
        if (statement instanceof Create create) {
            return new CreateCommand(create, context)::addTo;
        }
        if (statement instanceof Statement.CreateTogether together) {
            DefinitionBatch batch = new DefinitionBatch(context);
            for (int i = 0; i < together.creates().size(); i++) {
                batch.add(new CreateCommand(together.creates().get(i), i, batch.context())::addTo);
            }
            return batch::applyTo;
        }
        return transaction -> new DdlCommands(transaction, context.over(transaction.snapshot())).apply(statement);
    }

    /** Replaces a materialized view by one that was checked in the context. */
    public static Consumer<Transaction> viewChange(Table before, Table changed, QueryContext context) {
        Table after = changed.withModified(context.now());
        return transaction -> {
            transaction.check(StoreKey.of(before), context.snapshot().version(StoreKey.of(before)));
            transaction.put(after);
            requireConnected(after, context, transaction);
            recordReaders(transaction);
        };
    }

    /** Fails if a materialized view's source or target is no longer what the view was checked against. */
    public static void requireConnected(Table view, QueryContext checked, Transaction transaction) {
        Catalog catalog = transaction.snapshot().catalog();
        Optional<TableName> target = view.target().filter(unused -> view.inner().isEmpty());
        for (TableName name :
                Stream.concat(view.source().stream(), target.stream()).toList()) {
            StoreKey<TableReplicas> key = StoreKey.of(checked.catalog().table(name));
            if (catalog.findDatabase(name.requireDatabase()).isEmpty()
                    || transaction.snapshot().version(key) != checked.snapshot().version(key)) {
                throw Committer.changedMeanwhile();
            }
        }
        ViewBuilder.requireNoLoop(view, catalog);
        ViewBuilder.requireSoleReplacer(view, catalog, new TableRights(checked));
    }

    private void apply(DdlStatement statement) {
        if (statement instanceof CreateDatabase create) {
            createDatabase(create);
        } else if (statement instanceof ChangeDatabase change) {
            changeDatabase(change);
        } else if (statement instanceof Statement.ChangeCollection change) {
            new NamedCollectionCommand(change, KafkaStorage.config(context), transaction, context).apply();
        } else if (statement instanceof Statement.ChangeFunction change) {
            new UserFunctionCommand(change, transaction, context).apply();
        } else if (statement instanceof Rename rename) {
            new RenameCommand(transaction, context).apply(rename);
        } else if (statement instanceof SetStopped change) {
            setStopped(change);
        } else {
            ChangeTable change = (ChangeTable) statement;
            for (TableName name : change.names()) {
                new DdlCommands(transaction, context.over(transaction.snapshot())).changeTable(change, writable(name));
            }
        }
        recordReaders(transaction);
    }

    private void createDatabase(CreateDatabase create) {
        Optional<Database> existing = context.catalog().databaseEvenIfDetached(create.name());
        if (existing.isEmpty() && !create.name().equals(Database.SYSTEM)) {
            transaction.createDatabase(create.name(), create.comment(), false);
        } else if (!create.ifNotExists()) {
            throw exists(
                    DATABASE_ALREADY_EXISTS,
                    "Database " + SqlQuoting.name(create.name()),
                    existing.filter(Database::detached).isPresent());
        }
    }

    private void changeDatabase(ChangeDatabase change) {
        if (change.name().equals(Database.SYSTEM) || change.name().equals(Database.DEFAULT)) {
            throw new PenstockException(
                    DATABASE_ACCESS_DENIED, "Cannot " + change.action() + " the built-in database " + change.name());
        }
        Catalog catalog = context.catalog();
        boolean attached = catalog.findDatabase(change.name()).isPresent();
        if (change.action() == Action.ATTACH) {
            Database database =
                    catalog.databaseEvenIfDetached(change.name()).orElseGet(() -> catalog.database(change.name()));
            if (attached && !change.lenient()) {
                throw exists(DATABASE_ALREADY_EXISTS, "Database " + SqlQuoting.name(change.name()), false);
            }
            transaction.put(StoreKey.of(database), database.withDetached(false));
        } else if (attached || !change.lenient()) {
            Database database = catalog.database(change.name());
            if (change.action() == Action.DETACH) {
                transaction.put(StoreKey.of(database), database.withDetached(true));
            } else {
                catalog.tablesEvenIfDetached(change.name())
                        .forEach(table -> context.storages().drop(table, transaction));
                transaction.remove(StoreKey.of(database));
            }
        }
    }

    private void changeTable(ChangeTable change, TableName name) {
        Catalog catalog = context.catalog();
        boolean attached = catalog.find(name).isPresent();
        if (change.action() == Action.ATTACH) {
            catalog.database(name.requireDatabase());
            Table table = catalog.tableEvenIfDetached(name).orElseGet(() -> catalog.table(name));
            if (attached && !change.lenient()) {
                throw exists(TABLE_ALREADY_EXISTS, "Table " + name, false);
            }
            transaction.put(table.withDetached(false));
        } else if (attached || !change.lenient()) {
            Table table = catalog.table(name);
            if (!table.is(change.subject())) {
                throw new PenstockException(
                        change.subject() == ObjectKind.TABLE ? CANNOT_DETACH_DICTIONARY_AS_TABLE : INCORRECT_QUERY,
                        "%s is not a %s. Use %s %s"
                                .formatted(
                                        name,
                                        change.subject().name().toLowerCase(Locale.ROOT),
                                        change.action(),
                                        table.is(ObjectKind.TABLE) ? ObjectKind.TABLE : ObjectKind.DICTIONARY));
            }
            requireNoDictionary(table);
            if (change.action() == Action.DETACH) {
                transaction.put(table.withDetached(true));
            } else {
                drop(table, transaction, context.storages());
            }
        }
    }

    private void requireNoDictionary(Table table) {
        for (Table other : context.catalog().tables()) {
            if (DictionarySource.of(other).flatMap(DictionarySource::table).equals(Optional.of(table.name()))) {
                throw new PenstockException(
                        HAVE_DEPENDENT_OBJECTS,
                        "Dictionary " + new TableRights(context).shownName(other) + " reads " + table.name()
                                + ". Drop it first");
            }
        }
    }

    public static void drop(Table table, Transaction transaction, Storages storages) {
        table.inner()
                .flatMap(transaction.snapshot().catalog()::tableEvenIfDetached)
                .ifPresent(inner -> storages.drop(inner, transaction));
        storages.drop(table, transaction);
    }

    /** Also when nothing changes, the table's version moves, which makes a blocked partition try again. */
    private void setStopped(SetStopped change) {
        Table table = KafkaStorage.require(context.catalog().table(writable(change.table())));
        transaction.put(table.withStopped(change.stopped()));
        if (!change.stopped() && !context.catalog().views(table.name()).isEmpty()) {
            transaction.put(StoreKey.started(table.id()), true);
        }
    }

    /** Moves the version of each table's set of views that the statement changed. A Kafka table that has lost its last view waits for its next ones as a new table does. */
    public static void recordReaders(Transaction transaction) {
        Catalog catalog = transaction.snapshot().catalog();
        for (Table table : catalog.tables()) {
            List<UUID> views =
                    catalog.views(table.name()).stream().map(Table::id).toList();
            StoreKey<StoreKey.Readers> key =
                    StoreKey.readers(table.id(), transaction.snapshot().hostId());
            if (!views.equals(
                    transaction.snapshot().get(key).map(StoreKey.Readers::views).orElse(List.of()))) {
                transaction.put(key, new StoreKey.Readers(views));
                if (views.isEmpty()) {
                    transaction.remove(StoreKey.started(table.id()));
                }
            }
        }
    }

    private TableName writable(TableName given) {
        return Database.requireWritable(context.resolve(given));
    }

    /** Returns the name, if a statement may give it to a table or take it from one. */
    static TableName requireOwnName(TableName name) {
        if (Table.isInner(name)) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "The name " + name + " belongs to the inner table of a materialized view");
        }
        return Database.requireWritable(name);
    }

    static PenstockException exists(ErrorCode code, String subject, boolean detached) {
        return new PenstockException(
                code, subject + " already exists" + (detached ? ", detached. Attach it to use or drop it" : ""));
    }
}

package dev.penstock.internal.define;

import static dev.penstock.internal.error.ErrorCode.ABORTED;
import static dev.penstock.internal.error.ErrorCode.DATABASE_ACCESS_DENIED;
import static dev.penstock.internal.error.ErrorCode.DATABASE_ALREADY_EXISTS;
import static dev.penstock.internal.error.ErrorCode.INCORRECT_QUERY;
import static dev.penstock.internal.error.ErrorCode.TABLE_ALREADY_EXISTS;

import dev.penstock.internal.catalog.Catalog;
import dev.penstock.internal.catalog.Database;
import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.commit.Transaction;
import dev.penstock.internal.error.ErrorCode;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.read.Node;
import dev.penstock.internal.read.QueryContext;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.syntax.Definition.TableDefinition;
import dev.penstock.internal.syntax.Definition.ViewDefinition;
import dev.penstock.internal.syntax.Statement.Action;
import dev.penstock.internal.syntax.Statement.ChangeDatabase;
import dev.penstock.internal.syntax.Statement.ChangeTable;
import dev.penstock.internal.syntax.Statement.Create;
import dev.penstock.internal.syntax.Statement.CreateDatabase;
import dev.penstock.internal.syntax.Statement.Defining;
import dev.penstock.internal.syntax.Statement.SetStopped;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.table.KafkaTable;
import dev.penstock.internal.type.Quoting;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Runs DDL. Each statement is checked and applied inside one commit, so it sees no other change meanwhile. */
public final class Definitions {
    private final Transaction transaction;
    private final QueryContext context;

    private Definitions(Transaction transaction, QueryContext context) {
        this.transaction = transaction;
        this.context = context;
    }

    public static void execute(Defining statement, Node node, String database, Settings settings) {
        Optional<Snapshot> committed = node.committer()
                .commit(transaction -> new Definitions(
                                transaction, node.context(transaction.snapshot(), database, settings))
                        .apply(statement));
        if (committed.isEmpty()) {
            throw new PenstockException(ABORTED, "The store was changed meanwhile, and the statement had no effect");
        }
    }

    private void apply(Defining statement) {
        if (statement instanceof CreateDatabase create) {
            createDatabase(create);
        } else if (statement instanceof ChangeDatabase change) {
            changeDatabase(change);
        } else if (statement instanceof Create create) {
            create(create);
        } else if (statement instanceof SetStopped change) {
            setStopped(change);
        } else {
            changeTable((ChangeTable) statement);
        }
        recordReaders();
    }

    private void createDatabase(CreateDatabase create) {
        Optional<Database> existing = context.catalog().databaseEvenIfDetached(create.name());
        if (existing.isEmpty() && !create.name().equals(Database.SYSTEM)) {
            Database database = new Database(UUID.randomUUID(), create.name(), create.comment(), false);
            transaction.put(Key.of(database), database);
        } else if (!create.ifNotExists()) {
            throw exists(
                    DATABASE_ALREADY_EXISTS,
                    "Database " + Quoting.name(create.name()),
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
                throw exists(DATABASE_ALREADY_EXISTS, "Database " + Quoting.name(change.name()), false);
            }
            transaction.put(Key.of(database), database.withDetached(false));
        } else if (attached || !change.lenient()) {
            Database database = catalog.database(change.name());
            if (change.action() == Action.DETACH) {
                transaction.put(Key.of(database), database.withDetached(true));
            } else {
                catalog.tablesEvenIfDetached().stream()
                        .filter(table -> change.name().equals(table.name().database()))
                        .forEach(transaction::remove);
                transaction.remove(Key.of(database));
            }
        }
    }

    private void create(Create create) {
        TableName name = writable(create.name());
        context.catalog().database(name.requireDatabase());
        Optional<Table> existing = context.catalog().tableEvenIfDetached(name);
        if (existing.isPresent()) {
            if (!create.ifNotExists()) {
                throw exists(
                        TABLE_ALREADY_EXISTS, "Table " + name, existing.get().detached());
            }
            return;
        }
        List<Table> tables = create.definition() instanceof ViewDefinition view
                ? new ViewBuilder(context).build(name, view)
                : List.of(new TableBuilder(context).build(name, (TableDefinition) create.definition()));
        tables.forEach(table -> transaction.put(Key.of(table), table));
    }

    private void changeTable(ChangeTable change) {
        TableName name = writable(change.name());
        Catalog catalog = context.catalog();
        boolean attached = catalog.find(name).isPresent();
        if (change.action() == Action.ATTACH) {
            catalog.database(name.requireDatabase());
            Table table = catalog.tableEvenIfDetached(name).orElseGet(() -> catalog.table(name));
            if (attached && !change.lenient()) {
                throw exists(TABLE_ALREADY_EXISTS, "Table " + name, false);
            }
            transaction.put(Key.of(table), table.withDetached(false));
        } else if (attached || !change.lenient()) {
            Table table = catalog.table(name);
            if (change.viewOnly() && table.target().isEmpty()) {
                throw new PenstockException(
                        INCORRECT_QUERY, "Table " + name + " is not a view. Use " + change.action() + " TABLE");
            }
            if (change.action() == Action.DETACH) {
                transaction.put(Key.of(table), table.withDetached(true));
            } else {
                drop(table);
            }
        }
    }

    private void drop(Table table) {
        transaction.remove(table);
        if (table.definition() instanceof ViewDefinition view && view.target() == null) {
            table.target().flatMap(context.catalog()::tableEvenIfDetached).ifPresent(transaction::remove);
        }
    }

    /** Also when nothing changes, the table's version moves, which makes a blocked partition try again. */
    private void setStopped(SetStopped change) {
        Table table = KafkaTable.require(context.catalog().table(writable(change.table())));
        transaction.put(Key.of(table), table.withStopped(change.stopped()));
    }

    /** Moves the version of each table's set of views that the statement changed. */
    private void recordReaders() {
        Catalog catalog = transaction.snapshot().catalog();
        for (Table table : catalog.tables()) {
            List<UUID> views =
                    catalog.views(table.name()).stream().map(Table::id).toList();
            Key<Key.Readers> key = Key.readers(table.id());
            if (!views.equals(
                    transaction.snapshot().get(key).map(Key.Readers::views).orElse(List.of()))) {
                transaction.put(key, new Key.Readers(views));
            }
        }
    }

    private TableName writable(TableName given) {
        return Database.requireWritable(given.in(context.currentDatabase()));
    }

    private static PenstockException exists(ErrorCode code, String subject, boolean detached) {
        return new PenstockException(
                code, subject + " already exists" + (detached ? ", detached. Attach it to use or drop it" : ""));
    }
}

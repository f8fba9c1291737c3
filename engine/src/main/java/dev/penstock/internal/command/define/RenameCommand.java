package dev.penstock.internal.command.define;

import static dev.penstock.spi.ErrorCode.ABORTED;
import static dev.penstock.spi.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static dev.penstock.spi.ErrorCode.TABLE_ALREADY_EXISTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.syntax.Definition.ViewDefinition;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Statement.Rename;
import dev.penstock.internal.sql.syntax.Statement.Renaming;
import dev.penstock.internal.sql.syntax.SyntaxRewriter;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.dictionary.DictionarySource;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.query.TableRights;
import dev.penstock.internal.table.write.MaterializedViews;
import java.util.Optional;

/**
 * Runs RENAME and EXCHANGE. Views and dictionaries know tables by name, so they go on with whichever table has the name
 * afterwards, and a statement that would leave one without a source is refused. The views of a Kafka table
 * follow it instead.
 */
record RenameCommand(Transaction transaction, QueryContext context) {
    void apply(Rename rename) {
        for (Renaming pair : rename.pairs()) {
            Catalog catalog = transaction.snapshot().catalog();
            TableName from = DdlCommands.requireOwnName(context.resolve(pair.from()));
            if (pair.lenient() && catalog.find(from).isEmpty()) {
                continue;
            }
            Table table = catalog.table(from);
            TableName name = DdlCommands.requireOwnName(
                    rename.exchanges() ? context.resolve(pair.to()) : pair.to().in(context.currentDatabase()));
            catalog.database(name.requireDatabase());
            if (catalog.isTemporary(from) || catalog.isTemporary(name)) {
                throw PenstockException.unsupported("Renaming a temporary table");
            }
            if (rename.exchanges()) {
                move(catalog.table(name), table.name(), catalog);
            } else {
                catalog.tableEvenIfDetached(name).ifPresent(other -> {
                    throw DdlCommands.exists(TABLE_ALREADY_EXISTS, "Table " + name, other.detached());
                });
            }
            move(table, name, catalog);
        }
        context.catalog().tables().stream()
                .filter(table -> context.storages().has(table, Storage.Feature.STREAMING))
                .forEach(this::takeViewsAlong);
        Catalog after = transaction.snapshot().catalog();
        for (Table table : after.tablesEvenIfDetached()) {
            table.source()
                    .or(() -> DictionarySource.of(table).flatMap(DictionarySource::table))
                    .filter(source -> context.catalog().find(source).isPresent()
                            && after.find(source).isEmpty())
                    .ifPresent(source -> {
                        throw new PenstockException(
                                HAVE_DEPENDENT_OBJECTS,
                                ("%s reads %s, and would be cut off."
                                                + " Drop it first, or give that name to another table in the same statement")
                                        .formatted(new TableRights(context).shownName(table), source));
                    });
            ViewBuilder.requireNoLoop(table, after);
        }
    }

    private void takeViewsAlong(Table before) {
        Catalog catalog = transaction.snapshot().catalog();
        if (catalog.find(before.name()).isPresent()) {
            return;
        }
        TableName name = transaction.snapshot().table(before.id()).orElseThrow().name();
        for (Table view : catalog.tablesEvenIfDetached()) {
            if (view.definition() instanceof ViewDefinition old && view.source().equals(Optional.of(before.name()))) {
                Query query = SyntaxRewriter.ofTables(read -> read.equals(before.name()) ? name : read)
                        .query(old.query());
                Table moved = view.withDefinition(old.withQuery(old.columns(), query));
                Table source = transaction.snapshot().table(before.id()).orElseThrow();
                Analyzer.query(
                        query,
                        context.over(transaction.snapshot())
                                .substituting(name, () -> MaterializedViews.noNewRows(source, context, column -> {})));
                transaction.put(moved);
            }
        }
    }

    private void move(Table table, TableName name, Catalog catalog) {
        if (table.isPopulating()) {
            throw new PenstockException(
                    ABORTED, "POPULATE is still filling " + table.name() + ". Rename it afterwards");
        }
        Table moved = table.withName(name);
        context.storages().find(table).ifPresent(storage -> storage.checkRename(table, moved, context));
        transaction.put(moved);
        table.inner()
                .flatMap(catalog::tableEvenIfDetached)
                .ifPresent(inner -> transaction.put(inner.withName(moved.inner().orElseThrow())));
    }
}

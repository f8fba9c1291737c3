package dev.penstock.internal.table.dictionary;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.StoreHead;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.table.query.QueryContext;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Tells whether rows that were loaded from this node's tables are what a later query would read there. */
interface DictionarySourceVersion {
    /** For rows that stay in use whatever happens to their source. */
    DictionarySourceVersion ANY = context -> true;

    boolean isCurrentIn(QueryContext context);

    /** For the rows of one table that keeps them in parts. */
    static DictionarySourceVersion ofParts(Table table, QueryContext loader) {
        List<UUID> parts = partIds(table, loader);
        return context -> context.catalog().find(table.name()).equals(Optional.of(table))
                && partIds(table, context).equals(parts);
    }

    /** For rows that any commit may change. */
    static DictionarySourceVersion ofCommit(QueryContext loader) {
        StoreHead head = loader.snapshot().head();
        return context -> context.snapshot().head().equals(head);
    }

    /** For rows that only one statement, or one block of messages, may use. */
    static DictionarySourceVersion ofStatement(QueryContext loader) {
        Instant now = loader.now();
        return context -> context.now().equals(now);
    }

    private static List<UUID> partIds(Table table, QueryContext context) {
        return context.snapshot().parts(table).stream().map(Part::id).toList();
    }
}

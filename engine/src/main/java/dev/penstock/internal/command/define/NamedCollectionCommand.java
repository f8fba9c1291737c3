package dev.penstock.internal.command.define;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.NAMED_COLLECTION_ALREADY_EXISTS;
import static dev.penstock.spi.ErrorCode.NAMED_COLLECTION_IS_IMMUTABLE;
import static dev.penstock.spi.ErrorCode.NAMED_COLLECTION_IS_USED;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaSettingSources;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.ingest.topic.KafkaTableChecks;
import dev.penstock.internal.meta.catalog.NamedCollection;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.syntax.Statement.ChangeCollection;
import dev.penstock.internal.sql.syntax.Statement.CollectionAction;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.SqlQuoting;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** CREATE, ALTER or DROP NAMED COLLECTION. None of them leaves a table without settings that it can run on. */
record NamedCollectionCommand(
        ChangeCollection change, KafkaConfig config, Transaction transaction, QueryContext context) {

    void apply() {
        KafkaSettingSources.checkSql(change.values().texts());
        NamedCollection existing = context.snapshot().collections().get(change.name());
        boolean configured = config.collections().containsKey(change.name());
        String subject = "Named collection " + SqlQuoting.name(change.name());
        if (change.action() == CollectionAction.CREATE) {
            if (existing == null && !configured) {
                put(new NamedCollection(
                        UUID.randomUUID(), context.snapshot().hostId(), change.name(), Map.of(), Map.of()));
            } else if (!change.lenient()) {
                throw DdlCommands.exists(NAMED_COLLECTION_ALREADY_EXISTS, subject, false);
            }
        } else if (existing != null && change.action() == CollectionAction.DROP) {
            if (!configured) {
                requireUnused(existing);
            }
            transaction.remove(StoreKey.of(existing));
        } else if (configured) {
            throw new PenstockException(
                    NAMED_COLLECTION_IS_IMMUTABLE, subject + " is in the server's config. Change it there");
        } else if (existing != null) {
            put(existing);
            users().forEach(this::requireUsable);
            users().forEach(table -> BackedUpPosition.followGroup(table, context, transaction));
        } else if (!change.lenient()) {
            throw KafkaSettingSources.unknown(change.name(), context.snapshot(), config);
        }
    }

    private void put(NamedCollection before) {
        Map<String, String> values = new TreeMap<>(before.values());
        Map<String, Boolean> overridable = new TreeMap<>(before.overridable());
        values.putAll(change.values().texts());
        overridable.putAll(change.overridable());
        for (String key : change.deleted()) {
            if (values.remove(key) == null) {
                throw new PenstockException(
                        BAD_ARGUMENTS, before + " has no key " + key + Suggestions.hint(key, values.keySet()));
            }
            overridable.remove(key);
        }
        if (values.isEmpty()) {
            throw new PenstockException(BAD_ARGUMENTS, before + " would be empty. Use DROP NAMED COLLECTION");
        }
        transaction.put(
                StoreKey.of(before),
                new NamedCollection(before.id(), before.host(), before.name(), values, overridable));
    }

    private void requireUnused(NamedCollection collection) {
        String names = users().map(table -> table.name().toString()).collect(joining(", "));
        if (!names.isEmpty()) {
            throw new PenstockException(
                    NAMED_COLLECTION_IS_USED, collection + " is used by " + names + ". Drop its tables first");
        }
    }

    private void requireUsable(Table table) {
        try {
            KafkaTableChecks.checkReading(KafkaTable.of(table, transaction.snapshot(), config), context.settings());
        } catch (PenstockException e) {
            throw new PenstockException(
                    e.errorCode(), "The change does not fit " + table.name() + ". " + e.getMessage(), e);
        }
    }

    private Stream<Table> users() {
        return KafkaStorage.among(context.catalog().tablesEvenIfDetached().stream())
                .filter(table -> KafkaSettingSources.collection(table.engine()).equals(Optional.of(change.name())));
    }
}

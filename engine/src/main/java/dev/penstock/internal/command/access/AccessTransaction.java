package dev.penstock.internal.command.access;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.AccessEntity;
import dev.penstock.internal.base.access.EntityKind;
import dev.penstock.internal.base.access.EntityName;
import dev.penstock.internal.meta.access.AccessCatalog;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.syntax.SqlSecurity;
import dev.penstock.internal.table.access.SystemTableRule;
import dev.penstock.internal.table.dictionary.DictionarySource;
import dev.penstock.spi.ErrorCode;
import java.util.Optional;

/**
 * Reads and changes access entities within one commit.
 *
 * @param user the author of the statement
 */
record AccessTransaction(Transaction transaction, Principal user) {
    AccessCatalog catalog() {
        return new AccessCatalog(transaction.snapshot(), user.catalog().configured());
    }

    /** A stored user comes first, so that one who is hidden by this node's config can still be dropped. */
    Optional<AccessEntity> find(EntityKind kind, EntityName name) {
        return catalog()
                .stored(kind)
                .filter(entity -> entity.name().equals(name))
                .findFirst()
                .or(() -> catalog().find(kind, name));
    }

    AccessEntity grantee(String name) {
        return catalog().grantee(name.equals(EntityName.CURRENT_USER) ? user.name() : name);
    }

    void put(AccessEntity entity) {
        Optional<AccessEntity> before = catalog().find(entity.kind(), entity.id());
        before.ifPresent(this::requireStored);
        if (!before.equals(Optional.of(entity))) {
            before.filter(old -> !old.name().equals(entity.name())).ifPresent(this::requireNoDependents);
            transaction.put(StoreKey.of(entity), entity);
            moveRevision();
        }
    }

    void remove(AccessEntity entity) {
        requireStored(entity);
        requireNoDependents(entity);
        transaction.remove(StoreKey.of(entity));
        moveRevision();
    }

    private void moveRevision() {
        transaction.put(StoreKey.ACCESS_REVISION, transaction.snapshot().head().commit());
    }

    private void requireStored(AccessEntity entity) {
        if (!catalog().isStored(entity)) {
            throw new PenstockException(
                    ErrorCode.ACCESS_STORAGE_READONLY,
                    "The " + entity + " is in the server's config, which SQL cannot change");
        }
    }

    /** Views and dictionaries know their user by name. */
    private void requireNoDependents(AccessEntity entity) {
        Optional<String> name = Optional.of(entity.name().name());
        transaction
                .snapshot()
                .tablesEverywhere()
                .filter(table -> entity.kind() == EntityKind.USER
                        && table.security()
                                .map(SqlSecurity::definer)
                                .or(() -> DictionarySource.of(table).flatMap(DictionarySource::user))
                                .equals(name))
                .findFirst()
                .ifPresent(table -> {
                    throw new PenstockException(
                            ErrorCode.HAVE_DEPENDENT_OBJECTS,
                            "%s runs as the %s. Drop it or give it another definer first. ALTER USER ... HOST NONE keeps a user from signing in"
                                    .formatted(
                                            SystemTableRule.showsTable(user, table.name())
                                                    ? table.name()
                                                    : "A view or a dictionary",
                                            entity));
                });
    }
}

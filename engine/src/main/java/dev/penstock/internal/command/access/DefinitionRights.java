package dev.penstock.internal.command.access;

import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.Definition.DictionaryDefinition;
import dev.penstock.internal.sql.syntax.Definition.PlainViewDefinition;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.Definition.ViewDefinition;
import dev.penstock.internal.sql.syntax.DictionaryClause;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.SqlSecurity;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.ObjectKind;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.query.TableRights;
import dev.penstock.internal.table.storage.LogStorage;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The privileges that CREATE, DROP, ATTACH, DETACH and RENAME need. */
final class DefinitionRights {
    private static final Pattern CONNECTION_SETTING = Pattern.compile("broker_list|security|sasl|ssl|url");

    private final QueryContext context;
    private final Principal user;

    DefinitionRights(QueryContext context) {
        this.context = context;
        this.user = context.access().holder();
    }

    /** Returns false if it has no rule for the statement. */
    boolean checked(Statement statement) {
        if (!statement.creates().isEmpty()) {
            statement.creates().forEach(this::requireCreate);
        } else if (statement instanceof Statement.CreateDatabase create) {
            user.require(Grant.of(Privilege.CREATE_DATABASE, create.name()));
        } else if (statement instanceof Statement.ChangeDatabase change) {
            boolean attaches = change.action() == Statement.Action.ATTACH;
            user.require(Grant.of(attaches ? Privilege.CREATE_DATABASE : Privilege.DROP_DATABASE, change.name()));
            user.require(Grant.of(attaches ? Privilege.CREATE_TABLE : Privilege.DROP_TABLE, change.name()));
        } else if (statement instanceof Statement.ChangeTable change) {
            for (TableName given : change.names()) {
                TableName name = context.resolve(given);
                ObjectKind kind = kindOf(name).orElse(change.subject());
                user.require(change.action() == Statement.Action.ATTACH ? toCreate(kind) : toDrop(kind), name);
            }
        } else if (statement instanceof Statement.Rename rename) {
            for (Statement.Renaming pair : rename.pairs()) {
                requireMove(pair.from(), pair.to());
                if (rename.exchanges()) {
                    requireMove(pair.to(), pair.from());
                }
            }
        } else if (statement instanceof Statement.ChangeFunction change) {
            user.require(Grant.of(change.lambda() == null ? Privilege.DROP_FUNCTION : Privilege.CREATE_FUNCTION));
            if (change.ifExists() == Statement.IfExists.REPLACE) {
                user.require(Grant.of(Privilege.DROP_FUNCTION));
            }
        } else if (statement instanceof Statement.ChangeCollection change) {
            requireChange(change);
        } else {
            return false;
        }
        return true;
    }

    private Optional<ObjectKind> kindOf(TableName name) {
        return context.catalog().tableEvenIfDetached(name).map(table -> kindOf(table.definition()));
    }

    private static ObjectKind kindOf(Definition definition) {
        return definition instanceof TableDefinition
                ? ObjectKind.TABLE
                : definition instanceof DictionaryDefinition ? ObjectKind.DICTIONARY : ObjectKind.VIEW;
    }

    private static Privilege toCreate(ObjectKind kind) {
        return switch (kind) {
            case TABLE -> Privilege.CREATE_TABLE;
            case VIEW -> Privilege.CREATE_VIEW;
            case DICTIONARY -> Privilege.CREATE_DICTIONARY;
        };
    }

    private static Privilege toDrop(ObjectKind kind) {
        return switch (kind) {
            case TABLE -> Privilege.DROP_TABLE;
            case VIEW -> Privilege.DROP_VIEW;
            case DICTIONARY -> Privilege.DROP_DICTIONARY;
        };
    }

    /** Grants and policies stay with a name, so under its new name the table may be open to the user. */
    private void requireMove(TableName from, TableName to) {
        user.require(Privilege.DROP_TABLE, context.resolve(from));
        user.requireWhole(context.resolve(from));
        // The new name is not that of a temporary table, even where the session has one of that name.
        for (Privilege privilege : List.of(Privilege.CREATE_TABLE, Privilege.INSERT)) {
            user.require(privilege, to.in(context.currentDatabase()));
        }
    }

    private void requireCreate(Statement.Create create) {
        Definition definition = create.definition();
        TableName name = create.name().in(context.currentDatabase());
        if (TableName.TEMPORARY.equals(name.database())) {
            boolean isInMemory = LogStorage.isTemporaryDefault(((TableDefinition) definition).engine());
            user.require(Grant.of(
                    isInMemory ? Privilege.CREATE_TEMPORARY_TABLE : Privilege.CREATE_ARBITRARY_TEMPORARY_TABLE));
        } else {
            user.require(toCreate(kindOf(definition)), name);
            if (create.ifExists() == Statement.IfExists.REPLACE) {
                user.require(toDrop(kindOf(name).orElse(kindOf(definition))), name);
            }
            if (create.populates() && definition instanceof TableDefinition) {
                user.require(Privilege.INSERT, name);
            }
        }
        if (create.origin() instanceof FromSource.NamedSource model) {
            requireCopy(context.resolve(model.name()));
            EngineClause given = ((TableDefinition) definition).engine();
            if (given.name().isEmpty()) {
                requireSameServers(
                        context.resolve(model.name()), given.settings().values().keySet(), context);
            }
        } else if (definition instanceof PlainViewDefinition view && view.security() != null) {
            requireRunningAs(view.security(), user);
        } else if (definition instanceof ViewDefinition view) {
            requireMaterialized(view, create.populates());
        } else if (definition instanceof DictionaryDefinition dictionary) {
            requireSource(dictionary);
        }
    }

    /** The copy of a Kafka table gets its credentials, and with them its messages. */
    private void requireCopy(TableName model) {
        user.require(Privilege.SHOW_COLUMNS, model);
        context.catalog()
                .find(model)
                .filter(table -> context.storages().has(table, Storage.Feature.STREAMING))
                .ifPresent(table -> user.requireWhole(model));
    }

    /** A table's hidden credentials would go to whatever server its new settings name, or go there unencrypted. */
    static void requireSameServers(TableName name, Collection<String> settings, QueryContext context) {
        Principal user = context.access().holder();
        boolean hasSecrets = context.catalog()
                .find(name)
                .filter(table ->
                        table.definition() instanceof TableDefinition stored && SecretMasking.areIn(stored.engine()))
                .isPresent();
        if (hasSecrets
                && settings.stream().anyMatch(CONNECTION_SETTING.asPredicate())
                && !user.has(Grant.of(Privilege.ALL))) {
            throw user.denial(
                    "The definition of " + name
                            + " has credentials, so only a user with ALL can change where it connects to. Create a table with credentials of your own");
        }
    }

    private void requireMaterialized(ViewDefinition view, boolean populates) {
        if (view.security() != null) {
            requireRunningAs(view.security(), user);
        }
        if (view.target() != null) {
            user.requireAny(Privilege.INSERT, view.target().in(context.currentDatabase()));
        }
        Optional<TableName> source = view.query().firstTable().filter(unused -> view.refresh() == null);
        source.map(name -> name.in(context.currentDatabase())).ifPresent(name -> {
            user.requireAny(Privilege.SELECT, name);
            if (populates) {
                Table table = context.catalog().table(name);
                if (context.storages().has(table, Storage.Feature.STREAMING)) {
                    user.require(Grant.of(Privilege.READ, Privilege.KAFKA));
                }
                new TableRights(context).requireShownBehind(table, Privilege.SELECT);
                // POPULATE reads the stored rows behind a Distributed table directly.
                context.storages().chain(table, context.snapshot()).stream()
                        .skip(1)
                        .forEach(stored -> user.requireWhole(stored.name()));
            }
        });
    }

    static void requireRunningAs(SqlSecurity security, Principal user) {
        if (security.rights() == SqlSecurity.Rights.NONE) {
            user.require(Grant.of(Privilege.ALLOW_SQL_SECURITY_NONE));
        } else if (security.definer() != null && !security.definer().equals(user.name())) {
            user.require(Grant.of(Privilege.SET_DEFINER, security.definer()));
        }
    }

    private void requireSource(DictionaryDefinition dictionary) {
        user.requireSettings(dictionary.settings().texts());
        DictionaryClause source = dictionary.source();
        if (!source.name().equals("CLICKHOUSE")) {
            user.require(Grant.of(Privilege.READ, source.name().equals("FILE") ? Privilege.FILE : Privilege.URL));
        } else if (source.find("USER").isPresent()) {
            String loader = source.require("USER");
            if (user.catalog().storedUser(loader).isPresent()) {
                requireRunningAs(new SqlSecurity(SqlSecurity.Rights.DEFINER, loader), user);
            } else if (!user.has(Grant.of(Privilege.ALLOW_SQL_SECURITY_NONE))) {
                throw user.denial(
                        "With that USER, the dictionary would be loaded with the server's rights. Leave out USER");
            }
        }
    }

    /** A change redirects the tables that use the collection. */
    private void requireChange(Statement.ChangeCollection change) {
        Privilege privilege = switch (change.action()) {
            case CREATE -> Privilege.CREATE_NAMED_COLLECTION;
            case ALTER -> Privilege.ALTER_NAMED_COLLECTION;
            case DROP -> Privilege.DROP_NAMED_COLLECTION;
        };
        user.require(Grant.of(privilege, change.name()));
        if (change.action() == Statement.CollectionAction.ALTER) {
            user.require(Grant.of(Privilege.READ, Privilege.KAFKA));
        }
        if (change.values().values().containsKey(FormatSettings.REGISTRY_URL.name())) {
            user.require(Grant.of(Privilege.READ, Privilege.URL));
        }
    }
}

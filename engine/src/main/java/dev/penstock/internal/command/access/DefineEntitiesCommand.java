package dev.penstock.internal.command.access;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.AccessEntity;
import dev.penstock.internal.base.access.EntityKind;
import dev.penstock.internal.base.access.EntityName;
import dev.penstock.internal.base.access.GrantedRights;
import dev.penstock.internal.base.access.HostRule;
import dev.penstock.internal.base.access.RoleSet;
import dev.penstock.internal.base.access.UserLogin;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.meta.access.AccessCatalog;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.AccessChange.DefineEntities;
import dev.penstock.internal.sql.syntax.AccessChange.DefineEntities.Mode;
import dev.penstock.internal.sql.syntax.AccessClause;
import dev.penstock.internal.sql.syntax.AccessClause.ListEdit;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.SyntaxRewriter;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PasswordHash;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One CREATE or ALTER of users, roles, row policies or settings profiles. */
final class DefineEntitiesCommand {
    private final DefineEntities define;
    private final EntityKind kind;
    private final QueryContext context;
    private final Principal user;
    private final List<EntityName> names;

    /** Hashing is slow, so it is done before the commit. */
    private final UserLogin.Password password;

    DefineEntitiesCommand(DefineEntities define, QueryContext context) {
        this.define = define;
        this.kind = define.kind();
        this.context = context;
        this.user = context.access().holder();
        this.names = define.names().stream()
                .map(name -> name.resolved(user.name(), context.currentDatabase()))
                .toList();
        for (EntityName name : names) {
            user.require(define.mode().alters() ? kind.toAlter(name) : kind.toCreate(name));
            if (define.mode() == Mode.CREATE_OR_REPLACE) {
                user.require(kind.toDrop(name));
            }
        }
        this.password = define.clauses().stream()
                .filter(AccessClause.Identified.class::isInstance)
                .reduce((earlier, later) -> later)
                .map(clause -> hashed((AccessClause.Identified) clause))
                .orElse(UserLogin.Password.NONE);
    }

    /** A password that is given as text is always kept as a salted, slow hash, whatever type was asked for. */
    private static UserLogin.Password hashed(AccessClause.Identified given) {
        String secret = given.secret();
        return switch (given.type()) {
            case "sha256_hash" ->
                new UserLogin.Password("sha256_password", PasswordHash.storedSha256(secret, given.salt()));
            case "double_sha1_hash" ->
                new UserLogin.Password("double_sha1_password", PasswordHash.storedDoubleSha1(secret));
            default ->
                secret.isEmpty()
                        ? UserLogin.Password.NONE
                        : new UserLogin.Password(given.type(), PasswordHash.create(secret));
        };
    }

    void apply(AccessTransaction transaction) {
        for (EntityName name : names) {
            Optional<AccessEntity> start = start(name, transaction.find(kind, name));
            if (start.isPresent()) {
                AccessEntity entity = start.get();
                for (AccessClause clause : define.clauses()) {
                    entity = changed(entity, clause, transaction);
                }
                transaction.put(entity);
            }
        }
    }

    /** What the clauses apply to, if anything. A replacement keeps the id, so that row policies still apply to it. */
    private Optional<AccessEntity> start(EntityName name, Optional<AccessEntity> existing) {
        if (define.mode() == Mode.ALTER && existing.isEmpty()) {
            throw kind.missing(name);
        }
        if (define.mode() == Mode.CREATE && existing.isPresent()) {
            throw taken(existing.get());
        }
        if (define.mode().alters()) {
            return existing;
        }
        return existing.isPresent() && define.mode() == Mode.CREATE_IF_NOT_EXISTS
                ? Optional.empty()
                : Optional.of(
                        AccessEntity.blank(existing.map(AccessEntity::id).orElseGet(UUID::randomUUID), kind, name));
    }

    private static PenstockException taken(AccessEntity other) {
        return new PenstockException(ErrorCode.ACCESS_ENTITY_ALREADY_EXISTS, "The " + other + " already exists");
    }

    private AccessEntity changed(AccessEntity entity, AccessClause clause, AccessTransaction transaction) {
        if (clause instanceof AccessClause.RenameTo rename) {
            EntityName name = new EntityName(rename.name(), entity.name().target());
            user.require(kind.toAlter(name));
            transaction
                    .find(kind, name)
                    .filter(other -> !other.id().equals(entity.id()))
                    .ifPresent(other -> {
                        throw taken(other);
                    });
            return entity.withName(name);
        }
        if (clause instanceof AccessClause.AppliesTo to) {
            return entity.withAppliesTo(
                    to.grantees().map(name -> transaction.grantee(name).id()));
        }
        if (clause instanceof AccessClause.UsingCondition using) {
            return entity.withFilter(new AccessEntity.RowFilter(
                    text(using.condition()), entity.filter().restrictive()));
        }
        if (clause instanceof AccessClause.Restrictive mode) {
            return entity.withFilter(new AccessEntity.RowFilter(entity.filter().condition(), mode.restrictive()));
        }
        if (clause instanceof AccessClause.EditSettings edit) {
            return entity.withSettings(new ProfileEdits(transaction.catalog()).apply(edit, entity.settings()));
        }
        if (clause instanceof AccessClause.DropAllElements drop) {
            return entity.withSettings(entity.settings().stream()
                    .filter(element -> element.inherits() != drop.profiles())
                    .toList());
        }
        return clause instanceof AccessClause.DefaultRoles roles
                ? withDefaultRoles(entity, roles.roles(), transaction.catalog())
                : entity.withLogin(changed(entity.login(), clause));
    }

    private String text(@Nullable Expression condition) {
        if (condition == null) {
            return "";
        }
        String text = ExpressionPrinter.oneLine(
                SyntaxRewriter.qualifying(context.currentDatabase()).expression(condition));
        // What could not be read back is refused now.
        Parser.expression(Bytes.of(text), Map.of());
        return text;
    }

    /** As in ClickHouse, CREATE also grants the roles that it names, and ALTER takes only those that are granted. */
    private AccessEntity withDefaultRoles(AccessEntity entity, RoleSet<String> names, AccessCatalog catalog) {
        RoleSet<AccessEntity> roles = names.map(name -> catalog.require(EntityKind.ROLE, name));
        GrantedRights granted = entity.granted();
        for (AccessEntity role : roles.all() ? List.<AccessEntity>of() : roles.listed()) {
            if (!define.mode().alters()) {
                user.requireAdminOption(role);
                granted = granted.grantingRoles(List.of(role.id()), false);
            } else if (!granted.roles().containsKey(role.id())) {
                throw new PenstockException(
                        ErrorCode.SET_NON_GRANTED_ROLE, "Role " + role.name() + " should be granted to set default");
            }
        }
        return entity.withGranted(granted).withLogin(entity.login().withDefaultRoles(roles.map(AccessEntity::id)));
    }

    private UserLogin changed(UserLogin login, AccessClause clause) {
        if (clause instanceof AccessClause.EditHosts hosts) {
            Stream<HostRule> kept = login.hosts().stream()
                    .filter(rule ->
                            hosts.edit() != ListEdit.REPLACE && !hosts.rules().contains(rule));
            return login.withHosts(
                    Stream.concat(kept, hosts.edit() == ListEdit.DROP ? Stream.of() : hosts.rules().stream())
                            .toList());
        }
        if (clause instanceof AccessClause.DefaultDatabase database) {
            return login.withDefaultDatabase(database.name());
        }
        return clause instanceof AccessClause.ValidUntil until
                ? login.withValidUntil(seconds(until.time()))
                : login.withPassword(password);
    }

    private long seconds(String time) {
        if (time.equalsIgnoreCase("infinity")) {
            return 0;
        }
        String call = "toInt64(parseDateTime64BestEffort(" + SqlQuoting.string(time) + ", 0))";
        Object seconds =
                context.evaluate(Analyzer.constantExpression(Parser.expression(Bytes.of(call), Map.of()), context));
        return Math.max(1, (Long) Objects.requireNonNull(seconds));
    }
}

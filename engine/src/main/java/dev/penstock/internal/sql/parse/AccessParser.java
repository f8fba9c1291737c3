package dev.penstock.internal.sql.parse;

import dev.penstock.internal.base.access.EntityKind;
import dev.penstock.internal.base.access.EntityName;
import dev.penstock.internal.base.access.RoleSet;
import dev.penstock.internal.sql.syntax.AccessChange;
import dev.penstock.internal.sql.syntax.AccessChange.DefineEntities.Mode;
import dev.penstock.internal.sql.syntax.AccessClause;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads the statements that define, drop and show users, roles, row policies and settings profiles. */
final class AccessParser {
    private static final int LONGEST_NAME = 255;

    private final TokenStream tokens;
    private final ExpressionParser expressions;

    AccessParser(TokenStream tokens, ExpressionParser expressions) {
        this.tokens = tokens;
        this.expressions = expressions;
    }

    /** Takes nothing, and returns nothing, if the statement is about something else. */
    Optional<Statement> statement() {
        for (String verb : List.of("CREATE", "ALTER", "DROP", "SHOW CREATE")) {
            for (String feature : List.of("QUOTA", "MASKING POLICY")) {
                if (tokens.at(verb + " " + feature)
                        && (!verb.startsWith("SHOW") || tokens.peek(3).isName())) {
                    throw tokens.unsupported(verb + " " + feature);
                }
            }
        }
        return kindAfter("CREATE")
                .map(kind -> define(kind, createMode()))
                .or(() -> kindAfter("CREATE OR REPLACE").map(kind -> define(kind, Mode.CREATE_OR_REPLACE)))
                .or(() -> kindAfter("ALTER")
                        .map(kind -> define(kind, tokens.accept("IF EXISTS") ? Mode.ALTER_IF_EXISTS : Mode.ALTER)))
                .or(() -> kindAfter("DROP").map(this::drop))
                .or(this::setDefaultRole)
                .or(() -> new GrantParser(tokens).change())
                .<Statement>map(Statement.ChangeAccess::new)
                .or(this::setRole)
                .or(this::show)
                .or(() -> new GrantParser(tokens).check());
    }

    private static List<String> spellings(EntityKind kind, boolean plural) {
        return switch (kind) {
            case USER -> List.of(plural ? "USERS" : "USER");
            case ROLE -> List.of(plural ? "ROLES" : "ROLE");
            case ROW_POLICY -> plural ? List.of("ROW POLICIES", "POLICIES") : List.of("ROW POLICY", "POLICY");
            case SETTINGS_PROFILE ->
                plural ? List.of("SETTINGS PROFILES", "PROFILES") : List.of("SETTINGS PROFILE", "PROFILE");
        };
    }

    private Optional<EntityKind> kindAfter(String verb) {
        return kindAfter(verb, false);
    }

    /** In {@code SHOW CREATE user.t} the word is a database. */
    private Optional<EntityKind> kindAfter(String verb, boolean plural) {
        return Arrays.stream(EntityKind.values())
                .filter(kind -> spellings(kind, plural).stream()
                        .map(spelling -> verb + " " + spelling)
                        .anyMatch(phrase -> tokens.at(phrase) && !tokens.at(phrase + " .") && tokens.accept(phrase)))
                .findFirst();
    }

    private Mode createMode() {
        return tokens.accept("IF NOT EXISTS")
                ? Mode.CREATE_IF_NOT_EXISTS
                : tokens.accept("OR REPLACE") ? Mode.CREATE_OR_REPLACE : Mode.CREATE;
    }

    private AccessChange define(EntityKind kind, Mode mode) {
        List<EntityName> names = names(kind);
        AccessClauseParser parser = new AccessClauseParser(tokens, expressions, kind, mode.alters());
        List<AccessClause> clauses = new ArrayList<>();
        for (Optional<AccessClause> next = parser.next(); next.isPresent(); next = parser.next()) {
            clauses.add(next.get());
        }
        return new AccessChange.DefineEntities(kind, mode, names, clauses);
    }

    private AccessChange drop(EntityKind kind) {
        boolean lenient = tokens.accept("IF EXISTS");
        List<EntityName> names = names(kind);
        tokens.acceptCluster();
        tokens.refuseAfter("An access storage after ", "FROM");
        return new AccessChange.DropEntities(kind, names, lenient);
    }

    private List<EntityName> names(EntityKind kind) {
        if (kind != EntityKind.ROW_POLICY) {
            return tokens.commaSeparated(() -> EntityName.of(kind == EntityKind.USER ? grantee(tokens) : name(tokens)));
        }
        // Policies come as "a, b ON t", as "a ON t, u", or as "a ON t, b ON u".
        List<EntityName> policies = new ArrayList<>();
        do {
            List<String> names = tokens.commaSeparated(() -> name(tokens));
            tokens.acceptCluster();
            tokens.expect("ON");
            do {
                List<String> target = policyTarget();
                names.forEach(name -> policies.add(new EntityName(name, target)));
            } while (!atAnotherPolicy() && tokens.accept(","));
        } while (tokens.accept(","));
        return policies;
    }

    private boolean atAnotherPolicy() {
        return tokens.peek(2).is("ON") && !tokens.peek(3).is("CLUSTER");
    }

    private List<String> policyTarget() {
        if (tokens.at("* . *")) {
            throw tokens.unsupported("A row policy for all databases");
        }
        return new GrantParser(tokens).databaseAndTable();
    }

    /** The name of a user, a role, a policy or a profile, which may be a string. */
    static String name(TokenStream tokens) {
        SourcePosition place = tokens.place();
        String name = tokens.peek().isName() ? tokens.name() : tokens.string();
        if (name.isEmpty() || name.length() > LONGEST_NAME || name.chars().anyMatch(Character::isISOControl)) {
            throw place.error(
                    ErrorCode.BAD_ARGUMENTS,
                    "A name must have 1 to " + LONGEST_NAME + " characters, and no control characters");
        }
        return name;
    }

    private static String grantee(TokenStream tokens) {
        return tokens.acceptAny("CURRENT_USER ( )", "currentUser ( )", "CURRENT_USER")
                ? EntityName.CURRENT_USER
                : name(tokens);
    }

    /** Reads NONE, a list of names, or ALL with an optional EXCEPT. */
    static RoleSet<String> roleSet(TokenStream tokens) {
        if (tokens.accept("NONE")) {
            return RoleSet.of(List.of());
        }
        boolean all = tokens.accept("ALL");
        return new RoleSet<>(
                all, all && !tokens.accept("EXCEPT") ? List.of() : tokens.commaSeparated(() -> grantee(tokens)));
    }

    private Optional<AccessChange> setDefaultRole() {
        if (!tokens.accept("SET DEFAULT ROLE")) {
            return Optional.empty();
        }
        AccessClause roles = new AccessClause.DefaultRoles(roleSet(tokens));
        tokens.expect("TO");
        return Optional.of(
                new AccessChange.DefineEntities(EntityKind.USER, Mode.ALTER, names(EntityKind.USER), List.of(roles)));
    }

    private Optional<Statement> setRole() {
        return tokens.at("SET ROLE") && !tokens.peek(2).is("=") && tokens.accept("SET ROLE")
                ? Optional.of(new Statement.SetRole(tokens.accept("DEFAULT") ? null : roleSet(tokens)))
                : Optional.empty();
    }

    private Optional<Statement> show() {
        if (tokens.accept("SHOW GRANTS")) {
            RoleSet<String> grantees =
                    tokens.accept("FOR") ? roleSet(tokens) : RoleSet.of(List.of(EntityName.CURRENT_USER));
            tokens.refuseAfter("SHOW GRANTS ", "WITH IMPLICIT", "FINAL");
            return Optional.of(new Statement.ShowGrants(grantees));
        }
        if (tokens.accept("SHOW ACCESS")) {
            return Optional.of(new Statement.ShowAccess());
        }
        for (String which : List.of("current", "enabled")) {
            if (tokens.accept("SHOW " + which + " ROLES")) {
                return Optional.of(select("* FROM system." + which + "_roles ORDER BY role_name"));
            }
        }
        return kindAfter("SHOW", true)
                .map(this::list)
                .or(() -> kindAfter("SHOW CREATE", true).map(kind -> showCreate(kind, List.of())))
                .or(() -> kindAfter("SHOW CREATE")
                        .map(kind -> showCreate(kind, List.of(EntityName.of(EntityName.CURRENT_USER)))));
    }

    private Statement list(EntityKind kind) {
        if (kind == EntityKind.ROW_POLICY && tokens.accept("ON")) {
            List<String> target = policyTarget();
            return select("short_name FROM system.row_policies WHERE database = %s AND table = %s ORDER BY short_name"
                    .formatted(
                            target.get(0).isEmpty() ? "currentDatabase()" : SqlQuoting.string(target.get(0)),
                            SqlQuoting.string(target.size() > 1 ? target.get(1) : "")));
        }
        String table = spellings(kind, true).get(0).toLowerCase(Locale.ROOT).replace(' ', '_');
        return select("name FROM system." + table + " ORDER BY name");
    }

    private static Statement select(String rest) {
        return Parser.statement("SELECT " + rest).statement();
    }

    /** @param unnamed what the statement shows if it names nothing */
    private Statement showCreate(EntityKind kind, List<EntityName> unnamed) {
        boolean atEnd = tokens.peek().form() == Token.Form.END
                || Stream.of(";", "FORMAT", "SETTINGS").anyMatch(tokens::at);
        if (atEnd && (unnamed.isEmpty() || kind == EntityKind.USER)) {
            return new Statement.ShowCreateEntities(kind, unnamed);
        }
        // A policy without ON stands for all policies of that name.
        boolean isShortName = kind == EntityKind.ROW_POLICY
                && !tokens.peek(1).is("ON")
                && !tokens.peek(1).is(",");
        return new Statement.ShowCreateEntities(kind, isShortName ? List.of(EntityName.of(name(tokens))) : names(kind));
    }
}

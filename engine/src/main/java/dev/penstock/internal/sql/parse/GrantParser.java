package dev.penstock.internal.sql.parse;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.access.RoleSet;
import dev.penstock.internal.sql.syntax.AccessChange;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.spi.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads GRANT, REVOKE and CHECK GRANT. */
record GrantParser(TokenStream tokens) {
    private static final List<String> SOURCES = List.of(Privilege.KAFKA, Privilege.URL, Privilege.FILE, Privilege.S3);
    private static final Set<String> NO_PRIVILEGES = Set.of("NONE", "USAGE", "NO PRIVILEGES");

    /** A privilege as it stands before ON. */
    private record Written(String words, List<String> columns, SourcePosition place) {}

    Optional<Statement> check() {
        return tokens.accept("CHECK GRANT") ? Optional.of(new Statement.CheckGrant(grants())) : Optional.empty();
    }

    Optional<AccessChange> change() {
        boolean revokes = tokens.accept("REVOKE");
        if (!revokes && !tokens.accept("GRANT")) {
            return Optional.empty();
        }
        tokens.acceptCluster();
        if (!revokes && tokens.accept("CURRENT GRANTS")) {
            List<Grant> grants = tokens.at("(")
                    ? tokens.parenthesized(this::grants)
                    : on(List.of(new Written("ALL", List.of(), tokens.place())));
            return Optional.of(new AccessChange.ChangePrivileges(grants, true, granting(false, false, "GRANT")));
        }
        String kind = atPrivileges() ? "GRANT" : "ADMIN";
        boolean onlyOption = revokes && tokens.accept(kind + " OPTION FOR");
        return Optional.of(
                kind.equals("GRANT")
                        ? new AccessChange.ChangePrivileges(grants(), false, granting(revokes, onlyOption, kind))
                        : new AccessChange.ChangeRoles(
                                AccessParser.roleSet(tokens), granting(revokes, onlyOption, kind)));
    }

    /** Privileges have ON before their grantees, and roles do not. */
    private boolean atPrivileges() {
        for (int ahead = 0; ; ahead++) {
            Token token = tokens.peek(ahead);
            if (token.is("ON") || token.is("(")) {
                return true;
            }
            if (token.is("TO") || token.is("FROM") || token.form() == Token.Form.END) {
                return false;
            }
        }
    }

    /** @param option the word before OPTION */
    private AccessChange.Granting granting(boolean revokes, boolean onlyOption, String option) {
        tokens.expect(revokes ? "FROM" : "TO");
        if (!revokes && tokens.at("ALL")) {
            throw tokens.expected("the names of users or roles");
        }
        RoleSet<String> grantees = AccessParser.roleSet(tokens);
        tokens.acceptCluster();
        boolean withOption = !revokes && tokens.accept("WITH " + option + " OPTION");
        boolean replaces = !revokes && tokens.accept("WITH REPLACE OPTION");
        tokens.acceptCluster();
        return new AccessChange.Granting(revokes, grantees, onlyOption || withOption, replaces);
    }

    private List<Grant> grants() {
        return tokens.commaSeparated(() -> on(tokens.commaSeparated(this::privilege))).stream()
                .flatMap(List::stream)
                .toList();
    }

    private Written privilege() {
        SourcePosition place = tokens.place();
        List<String> words = new ArrayList<>();
        while (tokens.peek().form() == Token.Form.WORD && !tokens.at("ON")) {
            words.add(tokens.next().text().toUpperCase(Locale.ROOT));
        }
        if (words.isEmpty()) {
            throw tokens.expected("a privilege");
        }
        return new Written(String.join(" ", words), tokens.optionalList(tokens::dottedName), place);
    }

    private List<Grant> on(List<Written> privileges) {
        tokens.expect("ON");
        List<String> path = tokens.accept("* . *") ? List.of() : databaseAndTable();
        return privileges.stream().flatMap(privilege -> grants(privilege, path)).toList();
    }

    /** The database is empty where it is left out, and the table is left out where it is an asterisk. */
    List<String> databaseAndTable() {
        List<String> path = new ArrayList<>(List.of(tokens.peek(1).is(".") ? tokens.name() : ""));
        tokens.accept(".");
        if (!tokens.accept("*")) {
            path.add(tokens.name());
        }
        if (tokens.at("*")) {
            throw tokens.unsupported("A wildcard at the end of a name");
        }
        return List.copyOf(path);
    }

    private static Stream<Grant> grants(Written written, List<String> path) {
        if (NO_PRIVILEGES.contains(written.words())) {
            return Stream.of();
        }
        // The older way to grant sources is by their own names.
        if (SOURCES.contains(written.words()) || written.words().equals("SOURCES")) {
            if (!path.isEmpty() || !written.columns().isEmpty()) {
                throw invalid(written, "only be granted ON *.*");
            }
            List<String> source = written.words().equals("SOURCES") ? List.of() : List.of(written.words());
            return Stream.of(new Grant(Privilege.READ, source), new Grant(Privilege.WRITE, source));
        }
        Privilege privilege = Privilege.named(written.words())
                .orElseThrow(() -> written.place()
                        .error(
                                ErrorCode.NOT_IMPLEMENTED,
                                "The privilege " + written.words() + " is unknown or not supported"));
        return privilege.takesName() ? Stream.of(onName(written, privilege, path)) : onTables(written, privilege, path);
    }

    private static Grant onName(Written written, Privilege privilege, List<String> path) {
        if (!written.columns().isEmpty() || !(path.isEmpty() || path.get(0).isEmpty())) {
            throw invalid(written, "only be granted on a name, or ON *");
        }
        if (path.size() < 2) {
            return Grant.of(privilege);
        }
        boolean isSource = privilege == Privilege.READ || privilege == Privilege.WRITE;
        String name = isSource ? path.get(1).toUpperCase(Locale.ROOT) : path.get(1);
        if (isSource && !SOURCES.contains(name)) {
            throw written.place().error(ErrorCode.NOT_IMPLEMENTED, "The source " + name + " is not supported");
        }
        return Grant.of(privilege, name);
    }

    private static Stream<Grant> onTables(Written written, Privilege privilege, List<String> path) {
        if (!written.columns().isEmpty() && path.size() < 2) {
            throw invalid(written, "have columns only on one table");
        }
        List<Grant> grants = written.columns().isEmpty()
                ? List.of(new Grant(privilege, path))
                : written.columns().stream()
                        .map(column -> Grant.of(privilege, path.get(0), path.get(1), column))
                        .toList();
        if (grants.get(0).leaves().isEmpty()) {
            String level = List.of("database", "table", "column")
                    .get(grants.get(0).path().size() - 1);
            throw written.place()
                    .error(ErrorCode.INVALID_GRANT, written.words() + " cannot be granted on the " + level + " level");
        }
        return grants.stream();
    }

    private static PenstockException invalid(Written written, String rule) {
        return written.place().error(ErrorCode.INVALID_GRANT, written.words() + " can " + rule);
    }
}

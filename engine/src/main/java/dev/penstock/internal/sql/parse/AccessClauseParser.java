package dev.penstock.internal.sql.parse;

import dev.penstock.internal.base.access.EntityKind;
import dev.penstock.internal.base.access.HostRule;
import dev.penstock.internal.base.access.ProfileElement;
import dev.penstock.internal.base.access.UserLogin;
import dev.penstock.internal.sql.syntax.AccessClause;
import dev.penstock.internal.sql.syntax.AccessClause.ListEdit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the clauses in the CREATE or ALTER of a user, a role, a row policy or a settings profile, in any order. */
record AccessClauseParser(TokenStream tokens, ExpressionParser expressions, EntityKind kind, boolean alters) {
    private static final String[] PASSWORD_TYPES = {
        "plaintext_password",
        "sha256_password",
        "sha256_hash",
        "double_sha1_password",
        "double_sha1_hash",
        "bcrypt_password",
        "scram_sha256_password"
    };

    /** Empty once the clauses have ended. */
    Optional<AccessClause> next() {
        tokens.acceptCluster();
        tokens.refuseAfter("An access storage after ", "IN");
        if (alters && tokens.accept("RENAME TO")) {
            return Optional.of(new AccessClause.RenameTo(AccessParser.name(tokens)));
        }
        if ((kind == EntityKind.ROW_POLICY || kind == EntityKind.SETTINGS_PROFILE) && tokens.accept("TO")) {
            return Optional.of(new AccessClause.AppliesTo(AccessParser.roleSet(tokens)));
        }
        return switch (kind) {
            case USER -> ofUser().or(this::settings);
            case ROLE, SETTINGS_PROFILE -> settings();
            case ROW_POLICY -> ofPolicy();
        };
    }

    private Optional<AccessClause> ofUser() {
        tokens.refuse("ADD IDENTIFIED", "RESET AUTHENTICATION METHODS");
        if (tokens.accept("GRANTEES ANY")) {
            tokens.refuseAfter("GRANTEES ANY ", "EXCEPT");
            return next();
        }
        tokens.refuse("GRANTEES");
        if (tokens.acceptAny("NOT IDENTIFIED", "IDENTIFIED WITH no_password")) {
            return Optional.of(new AccessClause.Identified(UserLogin.Password.NONE.type(), "", ""));
        }
        if (tokens.accept("IDENTIFIED")) {
            return Optional.of(identified());
        }
        if (tokens.accept("VALID UNTIL")) {
            return Optional.of(new AccessClause.ValidUntil(tokens.string()));
        }
        if (tokens.accept("DEFAULT ROLE")) {
            return Optional.of(new AccessClause.DefaultRoles(AccessParser.roleSet(tokens)));
        }
        if (tokens.accept("DEFAULT DATABASE")) {
            return Optional.of(new AccessClause.DefaultDatabase(tokens.accept("NONE") ? "" : tokens.name()));
        }
        return edit("HOST", ListEdit.ADD, ListEdit.DROP).map(edit -> new AccessClause.EditHosts(edit, hosts()));
    }

    private AccessClause identified() {
        tokens.refuseAfter(
                "IDENTIFIED ",
                Stream.of(
                                "ldap",
                                "kerberos",
                                "ssl_certificate",
                                "ssh_key",
                                "http",
                                "jwt",
                                "bcrypt_hash",
                                "scram_sha256_hash")
                        .map(type -> "WITH " + type)
                        .toArray(String[]::new));
        String type = !tokens.accept("WITH")
                ? "sha256_password"
                : tokens.acceptOneOf(PASSWORD_TYPES)
                        .orElseThrow(() -> tokens.expected("a kind of password, such as sha256_password"));
        tokens.expect("BY");
        String secret = tokens.string();
        String salt = type.equals("sha256_hash") && tokens.accept("SALT") ? tokens.string() : "";
        if (tokens.at(",")) {
            throw tokens.unsupported("More than one authentication method for a user");
        }
        return new AccessClause.Identified(type, secret, salt);
    }

    /** Takes a word that replaces a list, or in an ALTER the same word after one of the edits. */
    private Optional<ListEdit> edit(String word, ListEdit... edits) {
        return tokens.accept(word)
                ? Optional.of(ListEdit.REPLACE)
                : Arrays.stream(edits)
                        .filter(edit -> alters && tokens.accept(edit + " " + word))
                        .findFirst();
    }

    private List<HostRule> hosts() {
        if (tokens.accept("NONE")) {
            return List.of();
        }
        List<HostRule> rules = new ArrayList<>();
        HostRule.Form form = null;
        do {
            tokens.refuseAfter("HOST ", "REGEXP");
            // Several patterns may follow one word.
            form = tokens.acceptOneOf(HostRule.Form.values()).orElse(form);
            if (form == null) {
                throw tokens.expected("LOCAL, NAME, IP, LIKE, ANY or NONE");
            }
            boolean hasPattern = form != HostRule.Form.ANY && form != HostRule.Form.LOCAL;
            rules.add(HostRule.checked(form, hasPattern ? tokens.string() : ""));
        } while (tokens.accept(","));
        return rules;
    }

    private Optional<AccessClause> ofPolicy() {
        tokens.accept("FOR SELECT");
        if (tokens.at("FOR")) {
            throw tokens.unsupported("A row policy for anything but SELECT");
        }
        if (tokens.accept("USING")) {
            return Optional.of(
                    new AccessClause.UsingCondition(tokens.accept("NONE") ? null : expressions.expression()));
        }
        boolean isRestrictive = tokens.accept("AS RESTRICTIVE");
        return isRestrictive || tokens.accept("AS PERMISSIVE")
                ? Optional.of(new AccessClause.Restrictive(isRestrictive))
                : Optional.empty();
    }

    private Optional<AccessClause> settings() {
        if (alters && atAnotherEdit()) {
            tokens.expect(",");
        }
        boolean dropsProfiles = alters && tokens.accept("DROP ALL PROFILES");
        if (dropsProfiles || (alters && tokens.accept("DROP ALL SETTINGS"))) {
            return Optional.of(new AccessClause.DropAllElements(dropsProfiles));
        }
        for (String word : List.of("SETTINGS", "SETTING", "PROFILES", "PROFILE", "INHERIT")) {
            Optional<ListEdit> edit = edit(word, ListEdit.ADD, ListEdit.MODIFY, ListEdit.DROP);
            if (edit.isPresent()) {
                return Optional.of(new AccessClause.EditSettings(edit.get(), elements(!word.startsWith("SETTING"))));
            }
        }
        return Optional.empty();
    }

    private boolean atAnotherEdit() {
        return Stream.of(", ADD", ", MODIFY", ", DROP").anyMatch(tokens::at);
    }

    private List<ProfileElement> elements(boolean areProfiles) {
        List<ProfileElement> elements = new ArrayList<>();
        if (!tokens.accept("NONE")) {
            do {
                boolean inherits = tokens.acceptAny("INHERIT PROFILE", "INHERIT", "PROFILE =", "PROFILE")
                        || (areProfiles && !tokens.peek(1).is("="));
                elements.add(inherits ? ProfileElement.inheriting(AccessParser.name(tokens)) : setting());
            } while (!atAnotherEdit() && tokens.accept(","));
        }
        return elements;
    }

    private ProfileElement setting() {
        String name = tokens.name();
        String value = tokens.accept("=") ? value() : null;
        String min = bound("MIN");
        String max = bound("MAX");
        ProfileElement.Writability writability = tokens.accept("READONLY")
                ? ProfileElement.Writability.CONST
                : tokens.acceptOneOf(ProfileElement.Writability.values()).orElse(null);
        return new ProfileElement(false, name, value, min == null ? bound("MIN") : min, max, writability);
    }

    private @Nullable String bound(String word) {
        return tokens.acceptAny(word + " =", word) ? value() : null;
    }

    private String value() {
        return tokens.at("{")
                ? tokens.bracketed().toString()
                : String.valueOf(LiteralParser.accept(tokens)
                        .orElseThrow(() -> tokens.expected("a number or a string in single quotes"))
                        .value());
    }
}

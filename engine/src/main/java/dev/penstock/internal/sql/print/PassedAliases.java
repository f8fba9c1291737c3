package dev.penstock.internal.sql.print;

import dev.penstock.internal.sql.parse.Token;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows the tokens of a statement, for {@link SecretScanner}, to find out whether a call that takes a key uses an alias.
 * The key may then be written anywhere, as in {@code WITH 'key' AS k}.
 */
final class PassedAliases {
    private final Set<String> defined = new HashSet<>();
    private final Set<String> passed = new HashSet<>();
    private @Nullable Token last;
    private @Nullable Token beforeLast;

    void follow(Token token, boolean isInCall) {
        if (token.isName() && isInCall) {
            passed.add(token.text());
        } else if (token.isName() && last != null && (last.is("AS") || last.form() == Token.Form.STRING)) {
            defined.add(token.text());
        } else if (token.is("(") && last != null && last.is("AS") && beforeLast != null) {
            defined.add(beforeLast.text());
        }
        beforeLast = last;
        last = token;
    }

    /** @param isCutShort whether the scan has stopped inside a call, whose rest may use any alias */
    boolean mayExist(boolean isCutShort) {
        return isCutShort ? !defined.isEmpty() : !Collections.disjoint(defined, passed);
    }
}

package dev.penstock.internal.sql.print;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.sql.parse.Lexer;
import dev.penstock.internal.sql.parse.Token;
import dev.penstock.internal.sql.parse.Token.Form;
import dev.penstock.internal.sql.syntax.RedactedText;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Copies raw SQL token by token, and hides anything that may be a credential. Comments, the contents of strings and
 * text after an unclosed quote cannot be split into tokens, so they are cut off at the first word that suggests a
 * secret.
 */
final class SecretScanner {
    private static final String HIDDEN_VALUE = SqlQuoting.string(SecretMasking.HIDDEN);
    private static final Pattern NAME = Pattern.compile("(?i)" + RedactedText.SECRET_WORDS);

    /** What follows a URL's scheme, if it has credentials or is cut short where they may be. */
    private static final String USER = "(?:[^\\s@:]++|:(?!//)){0,100}+@|[^\\s/:']++:(?:[^\\s':]++|:(?!//)){0,100}+\\z";

    private static final Pattern HINT = Pattern.compile("(?i)(?:" + RedactedText.SECRET_WORDS
            + "|identified)[\\w.]{0,64}+(?=\\W{1,64}+\\w)|PRIVATE KEY|://(?=" + USER + ")");
    private static final Pattern HTTP_NAME =
            Pattern.compile("(?i)(headers\\.header\\.)?(" + RedactedText.HTTP_WORDS + ")=?");
    private static final Pattern PARAMETER_NAME = Pattern.compile(QuerySettings.PARAMETER_PREFIX + ".*=");
    private static final Pattern ARGUMENT_END = Pattern.compile("\\s*+(?:[,)#]|--|/\\*|\\z)");
    private static final Pattern CIPHER_NAME = Pattern.compile("(?i)" + RedactedText.CIPHER_WORDS);
    private static final Pattern PLAIN_URL = Pattern.compile("(?i)https?://[\\w.-]++(:\\d++)?(/[\\w./-]*+)?");

    /** One character for each byte, so that the tokens' offsets apply. */
    private final String text;

    private final Lexer lexer;
    private final StringBuilder shown = new StringBuilder();
    private int copied;

    /** The dotted name that the last tokens spell, with any equals sign after it. */
    private final StringBuilder name = new StringBuilder();

    private boolean definesUser;

    /** Whether a user's IDENTIFIED has begun. Every later string is hidden, since a misspelled clause may hold the password. */
    private boolean afterIdentified;

    /** Whether the HTTP source of a dictionary or a named collection has begun, whose URL and headers may be secret. */
    private boolean afterHttp;

    /** The parentheses that are open within a call of a function of AES, all of whose strings count as secret. */
    private int cipherDepth;

    private final RemoteFileArguments remoteFile = new RemoteFileArguments();

    /** Whether settings have begun. Nothing tells which query parameters are secret, so all their values count. */
    private boolean afterSet;

    private final PassedAliases aliases = new PassedAliases();
    private final boolean hidesAllStrings;

    private SecretScanner(String statement, boolean hidesAllStrings) {
        this.hidesAllStrings = hidesAllStrings;
        Bytes bytes = Bytes.of(statement);
        text = new String(bytes.array(), ISO_8859_1);
        lexer = new Lexer(bytes, false);
    }

    static String hideIn(String statement) {
        SecretScanner scanner = new SecretScanner(statement, false);
        String shown = scanner.scan();
        return scanner.hasSeenPassedAliases() ? new SecretScanner(statement, true).scan() : shown;
    }

    static boolean passesAliases(String statement) {
        SecretScanner scanner = new SecretScanner(statement, false);
        scanner.scan();
        return scanner.hasSeenPassedAliases();
    }

    private boolean hasSeenPassedAliases() {
        return aliases.mayExist(isInCall());
    }

    private String scan() {
        for (Token token = next(); token != null; token = next()) {
            if (!copy(token)) {
                break;
            }
        }
        String rest = text.substring(copied);
        shown.append((hidesAllStrings || awaitsSecret()) && !rest.isBlank() ? " " + HIDDEN_VALUE : cut(rest, ""));
        return new String(shown.toString().getBytes(ISO_8859_1), UTF_8);
    }

    /** Null at the end of the text, or of what can be read of it. */
    private @Nullable Token next() {
        try {
            Token token = lexer.next();
            return token.form() == Form.END ? null : token;
        } catch (PenstockException e) {
            return null;
        }
    }

    /** Returns false, and copies nothing, if the token seems to end too soon. */
    private boolean copy(Token token) {
        boolean quoted = token.form() == Form.STRING || token.form() == Form.QUOTED_NAME;
        boolean assigned = name.length() > 0 && name.charAt(name.length() - 1) == '=';
        boolean secret = (assigned || token.form() == Form.STRING || (quoted && remoteFile.areOpen()))
                ? afterIdentified || awaitsSecret() || (hidesAllStrings && token.form() == Form.STRING)
                : (afterIdentified && name.toString().equalsIgnoreCase("BY")) || isUnquotedKey(token);
        int after = token.end() < text.length() ? text.charAt(token.end()) : ' ';
        if (secret ? after > ' ' && ",);".indexOf(after) < 0 : quoted && Character.isLetterOrDigit(after)) {
            return false;
        }
        String gap = text.substring(copied, token.start());
        String written = text.substring(token.start(), token.end());
        shown.append(HINT.matcher(gap).find() ? " /* " + SecretMasking.HIDDEN + " */ " : gap);
        if (secret) {
            shown.append(
                    isPlainRegistry(token)
                            ? written
                            : remoteFile.shown(written, name.toString()).orElse(HIDDEN_VALUE));
        } else {
            shown.append(quoted ? cut(written, written.startsWith("'") ? "'" : "") : written);
        }
        copied = token.end();
        follow(token, secret);
        return true;
    }

    private void follow(Token token, boolean secret) {
        String previous = name.toString().toUpperCase(Locale.ROOT);
        definesUser |= token.is("USER") && List.of("CREATE", "ALTER", "REPLACE").contains(previous);
        afterIdentified |= (definesUser && token.is("IDENTIFIED"))
                || (previous.equals("IDENTIFIED") && (token.is("BY") || token.is("WITH")));
        afterHttp |= (token.is("(") && previous.equals("HTTP")) || (token.is("COLLECTION") && previous.equals("NAMED"));
        afterSet |= token.is("SET") || token.is("SETTINGS");
        aliases.follow(token, isInCall());
        remoteFile.follow(token, previous);
        if (token.is("(") && (cipherDepth > 0 || CIPHER_NAME.matcher(name).matches())) {
            cipherDepth++;
        } else if (token.is(")") && cipherDepth > 0) {
            cipherDepth--;
        }
        boolean dotted = name.length() > 0 && name.charAt(name.length() - 1) == '.';
        if (!token.is(".") && !token.is("=") && !(dotted && token.isName())) {
            name.setLength(0);
        }
        if (token.is(".") || token.is("=") || (token.isName() && !secret)) {
            name.append(token.text());
        }
        // Only the end of the name matters. Trimming it keeps a very long name from taking quadratic time.
        name.delete(0, Math.max(0, name.length() - 100));
    }

    /** Whether a call that takes a key is open. */
    private boolean isInCall() {
        return cipherDepth > 0 || remoteFile.areOpen();
    }

    private boolean awaitsSecret() {
        return isInCall()
                || NAME.matcher(name).find()
                || (afterSet && PARAMETER_NAME.matcher(name).matches())
                || (afterHttp && HTTP_NAME.matcher(name).matches())
                || (afterIdentified && name.toString().matches("(?i)BY|SALT"));
    }

    /** {@code s3} takes a word as the string that it spells. */
    private boolean isUnquotedKey(Token token) {
        return token.isName()
                && remoteFile.mayBeKey(token.text())
                && ARGUMENT_END.matcher(text).region(token.end(), text.length()).lookingAt();
    }

    private boolean isPlainRegistry(Token token) {
        return name.toString().equals(FormatSettings.REGISTRY_URL.name() + "=")
                && PLAIN_URL.matcher(token.text()).matches();
    }

    private static String cut(String loose, String closing) {
        Matcher hint = HINT.matcher(loose);
        return hint.find() ? loose.substring(0, hint.end()) + " " + SecretMasking.HIDDEN + closing : loose;
    }
}

package dev.penstock.internal.sql.syntax;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A statement's text with {@code [HIDDEN]} for whatever looks like a secret, and an offset in it. The text need not be
 * valid SQL, so this errs on the side of hiding.
 */
public record RedactedText(String text, int offset) {
    /** Matches part of the name of a secret setting, including common misspellings. */
    public static final String SECRET_WORDS =
            "passw|access_key|sasl_p(?!lain)|secret|session_token|jaas|key[._]pem|registry_url";

    /** Matches what may be secret in a dictionary's HTTP source or a named collection, besides a password. */
    public static final String HTTP_WORDS = "url|value";

    /** Matches the names of the functions that take a key of AES. */
    public static final String CIPHER_WORDS = "(?:try)?(?:en|de)crypt|aes_(?:en|de)crypt_mysql";

    /** Matches the names of the table functions whose arguments may be credentials. */
    public static final String REMOTE_FILE_WORDS = "(?:s3|url|gcs)(?:Cluster)?";

    private static final Pattern CALL_WITH_KEY = Pattern.compile("(?i)\\b(?:(?:" + CIPHER_WORDS + ")[`\"]?+\\s*+[(/#-]|"
            + REMOTE_FILE_WORDS + "[`\"]?+\\s*+(?:\\(|/\\*|--|#))");

    private static final Pattern HTTP_SOURCE = Pattern.compile("(?i)\\bHTTP\\s*+\\(|\\bNAMED\\s++COLLECTION\\b");
    /** All that follows is cut off, since a password may stand anywhere in a clause that does not parse. */
    private static final Pattern IDENTIFIED =
            Pattern.compile("(?is)\\b(?:CREATE|ALTER|REPLACE)\\s++USER\\b.{0,1000}?\\bIDENT[a-z]{1,4}ED\\b"
                    + "|\\bIDENTIFIED(?=\\s++(?:BY|WITH)\\b)");

    private static final String HIDDEN = "'[HIDDEN]'";
    private static final String GAP = "(?:\\s|--[^\\n]{0,200}+|/\\*.{0,200}?\\*/)*+";

    /**
     * Matches text in any kind of quotes that the lexer knows, up to the end of the text if the quote is not closed.
     * Typographic quotes are matched as their UTF-8 bytes.
     */
    private static final String QUOTED = "[xb]?(?<quote>['\"`])(?:\\\\.|\\k<quote>{2}|(?!\\k<quote>).)*+.?"
            + "|(?<tag>\\$\\w{0,64}\\$).*?(?:\\k<tag>|\\z)"
            + "|\u00e2\u0080[\u0098\u009c].*?(?:\u00e2\u0080[\u0099\u009d]|\\z)";

    private static final Pattern SECRET = secretAfter(SECRET_WORDS);
    private static final Pattern SECRET_WITH_HTTP = secretAfter(SECRET_WORDS + "|" + HTTP_WORDS);

    /** Matches up to the next separator, because an unescaped quote may have ended the secret's string too early. */
    private static Pattern secretAfter(String words) {
        return Pattern.compile("(?is)(?:" + words + ")[\\w.]{0,64}+[`\"]?+" + GAP + "(?:[=:]++" + GAP
                + "|(?=['\"`$\u00e2]))(?<value>(?:" + QUOTED
                + "|[^\\s,])(?:[^\\n,'=]{0,200}+'|[^\\s,)=]++)*+)|(?<key>-----BEGIN [A-Z ]{0,20}PRIVATE KEY[^']*+)");
    }

    /** Each character of the text stands for one byte of the statement. */
    static RedactedText of(String text, int offset) {
        Matcher identified = IDENTIFIED.matcher(text);
        if (identified.find()) {
            return withoutKeys(
                    text.substring(0, identified.end()) + " " + HIDDEN, Math.min(offset, identified.end() + 1));
        }
        return withoutKeys(text, offset);
    }

    private static RedactedText withoutKeys(String text, int offset) {
        Matcher call = CALL_WITH_KEY.matcher(text);
        // The text may not parse, so nothing tells where the arguments end.
        return call.find()
                ? withoutSettings(text.substring(0, call.end()) + HIDDEN, Math.min(offset, call.end()))
                : withoutSettings(text, offset);
    }

    private static RedactedText withoutSettings(String text, int offset) {
        StringBuilder shown = new StringBuilder();
        int shownOffset = offset;
        int copied = 0;
        Pattern pattern = HTTP_SOURCE.matcher(text).find() ? SECRET_WITH_HTTP : SECRET;
        for (Matcher secret = pattern.matcher(text); secret.find(); copied = secret.end()) {
            int start = Math.max(secret.start("value"), secret.start("key"));
            shown.append(text, copied, start);
            if (offset >= start) {
                shownOffset = shown.length() + (offset < secret.end() ? 0 : HIDDEN.length() + offset - secret.end());
            }
            shown.append(HIDDEN);
        }
        return new RedactedText(shown.append(text, copied, text.length()).toString(), shownOffset);
    }
}

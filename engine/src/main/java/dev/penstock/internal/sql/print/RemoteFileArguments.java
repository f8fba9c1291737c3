package dev.penstock.internal.sql.print;

import dev.penstock.internal.sql.parse.Token;
import dev.penstock.internal.sql.syntax.RedactedText;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Follows the tokens of a call of {@code s3} or {@code url}, for {@link SecretScanner}. Keys stand at no fixed position
 * there, so every value counts as secret unless it is known to be something else.
 */
final class RemoteFileArguments {

    private static final Pattern FUNCTION = Pattern.compile("(?i)" + RedactedText.REMOTE_FILE_WORDS);
    private static final Pattern URL = Pattern.compile("(?i)'(?:https?|s3)://[^'\\\\]*+'");
    private static final Pattern PLAIN_NAME = Pattern.compile("(?i)(?:format|structure|filename|compression\\w*)=");

    /** The names of the usual formats, and a structure. */
    private static final Pattern PLAIN_VALUE = Pattern.compile(
            "(?s)'(?:NOSIGN|auto|Parquet|Native|Avro|Arrow(?:Stream)?|(?:CSV|TSV|TabSeparated|JSON)[A-Za-z]{0,30}"
                    + "|\\w+ (?:U?Int|Float|Decimal|String|Date|UUID|Bool|Nullable|LowCardinality|Array)[^']*)'");

    /** The parentheses that are open within the call. */
    private int depth;

    private boolean isFirst;

    static boolean belongTo(String function) {
        return FUNCTION.matcher(function).matches();
    }

    boolean areOpen() {
        return depth > 0;
    }

    void follow(Token token, String nameBefore) {
        isFirst = token.is("(") && depth == 0 && belongTo(nameBefore);
        if (isFirst || (token.is("(") && areOpen())) {
            depth++;
        } else if (token.is(")") && areOpen()) {
            depth--;
        }
    }

    /** For a word without quotes. The first argument names a collection. */
    boolean mayBeKey(String word) {
        return depth == 1 && !isFirst && !PLAIN_VALUE.matcher("'" + word + "'").matches();
    }

    /** What may be shown of a value, if anything. */
    Optional<String> shown(String written, String nameBefore) {
        if (depth != 1) {
            return Optional.empty();
        }
        if (isFirst || nameBefore.equalsIgnoreCase("url=")) {
            return Optional.of(written)
                    .filter(URL.asMatchPredicate())
                    .map(url -> "'" + SecretMasking.hideInUrl(url.substring(1, url.length() - 1)) + "'");
        }
        return Optional.of(written)
                .filter(unused -> nameBefore.isEmpty()
                        ? PLAIN_VALUE.matcher(written).matches()
                        : PLAIN_NAME.matcher(nameBefore).matches());
    }
}

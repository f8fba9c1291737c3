package dev.penstock.internal.sql.function.search;

import static dev.penstock.spi.ErrorCode.CANNOT_COMPILE_REGEXP;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.spi.ErrorCode;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;

/** A user's regular expression, for DuckDB and for Java. Both match it against text escaped as {@link InvalidUtf8Escapes}. */
final class Regexp {
    private static final int MOST_CACHED = 256;
    /** A caret that does not follow the bracket of a class, or {@code \A}. */
    private static final Pattern START_ANCHOR = Pattern.compile("(^|[^\\[]|\\\\\\[)\\^|\\\\A");

    private final String source;
    private final Pattern pattern;

    private Regexp(String source, Pattern pattern) {
        this.source = source;
        this.pattern = pattern;
    }

    static Regexp compile(Bytes source) {
        return compile(source, CANNOT_COMPILE_REGEXP);
    }

    static Regexp compile(Bytes source, ErrorCode whenBad) {
        String text = InvalidUtf8Escapes.toText(source);
        try {
            return new Regexp(text, Pattern.compile("(?s)" + new RegexpRewriter(text).rewrite()));
        } catch (PatternSyntaxException e) {
            throw new DataException(
                    whenBad,
                    "Cannot compile the regular expression " + Ascii.excerpt(source.array(), 0, source.length()) + ": "
                            + e.getDescription() + ". The syntax is that of RE2");
        }
    }

    /** For patterns that come from a column, where few are distinct as a rule. */
    static <T> Function<Bytes, T> cached(Function<Bytes, T> compiler) {
        Map<Bytes, T> cache = new ConcurrentHashMap<>();
        return source -> {
            if (cache.size() > MOST_CACHED) {
                cache.clear();
            }
            return cache.computeIfAbsent(source, compiler);
        };
    }

    /** What a group took, or nothing if it took no part. */
    static Bytes group(Matcher match, int group) {
        return InvalidUtf8Escapes.fromText(Objects.requireNonNullElse(match.group(group), ""));
    }

    Term operand() {
        return Constant.of(pattern.pattern());
    }

    Optional<SimpleRegexp> simple() {
        return SimpleRegexp.of(source);
    }

    int groupCount() {
        return pattern.groupCount();
    }

    /** DuckDB and ClickHouse go on differently after an empty match. This errs towards true. */
    boolean mayMatchEmpty() {
        return pattern.matches("")
                || pattern.pattern().contains("\\b")
                || pattern.pattern().contains("\\B");
    }

    /** Whether it may be anchored at the start of the text, which DuckDB's splitting finds again after each match. */
    boolean mayNeedStart() {
        return START_ANCHOR.matcher(pattern.pattern()).find();
    }

    Matcher matcher(String escaped) {
        return pattern.matcher(escaped);
    }

    boolean isFoundIn(Bytes text) {
        return matcher(InvalidUtf8Escapes.toText(text)).find();
    }

    /** Visits the matches in turn, while the visitor gives true. After an empty one it moves on by a character. */
    void forEachMatch(String escaped, Predicate<Matcher> visitor) {
        Matcher match = matcher(escaped);
        int from = 0;
        while (match.find(from) && visitor.test(match)) {
            from = match.end();
            if (match.start() == from) {
                if (from == escaped.length()) {
                    return;
                }
                from = escaped.offsetByCodePoints(from, 1);
            }
        }
    }
}

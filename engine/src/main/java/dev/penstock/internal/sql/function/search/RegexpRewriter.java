package dev.penstock.internal.sql.function.search;

import com.google.re2j.PatternSyntaxException;
import dev.penstock.internal.sql.function.string.StringTerms;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps a pattern's wildcards from matching stray bytes, which RE2 does not take for characters. It also holds the
 * pattern to RE2's limit on repetition, which re2j lacks and without which a short pattern could fill the heap.
 */
final class RegexpRewriter {
    private static final int MOST_REPEATS = 1000;
    private static final int DEEPEST_NESTING = 200;
    private static final int LARGEST_EXPANSION = 100_000;

    private static final Pattern TOKEN = Pattern.compile("""
            \\\\Q.*?(?:\\\\E|\\z) | \\\\[pPx]\\{[^}]*+} | \\\\.
            | \\[\\^?+]?+(?:\\[:\\^?[a-z]++:]|\\\\.|[^]\\\\])*+]
            | \\(\\?< | \\(\\?(?<on>[imsU]*+)(?:-(?<off>[imsU]++))?[:)]
            | \\{(?<least>\\d{1,4})(?:,(?<most>\\d{1,4})?)?} | .
            """, Pattern.DOTALL | Pattern.COMMENTS);

    /** What is known of the inside of a pair of parentheses. */
    private static final class Group {
        private boolean dotMatchesNewline;
        private long repeats = 1;
        private long size;

        Group(boolean dotMatchesNewline) {
            this.dotMatchesNewline = dotMatchesNewline;
        }
    }

    private final String source;
    private final Deque<Group> enclosing = new ArrayDeque<>();
    private Group group = new Group(true);
    private long lastRepeats = 1;
    private long lastSize = 1;

    RegexpRewriter(String source) {
        this.source = source;
    }

    String rewrite() {
        StringBuilder result = new StringBuilder();
        for (Matcher token = TOKEN.matcher(source); token.find(); ) {
            measure(token);
            withoutStrays(token.group())
                    .codePoints()
                    .forEach(character -> result.append(
                            character < StringTerms.FIRST_STRAY
                                    ? Character.toString(character)
                                    : "\\x{" + Integer.toHexString(character) + "}"));
        }
        return result.toString();
    }

    private String withoutStrays(String token) {
        // DuckDB's RE2 knows only the older way to name a group.
        if (token.equals("(?<")) {
            return "(?P<";
        }
        if (token.equals(".")) {
            return "[^" + (group.dotMatchesNewline ? "" : "\\n") + StringTerms.STRAY_RANGE + "]";
        }
        if (token.equals("\\S") || token.equals("\\W") || token.equals("\\D")) {
            return "[^" + token.toLowerCase(Locale.ROOT) + StringTerms.STRAY_RANGE + "]";
        }
        if (token.startsWith("[^")) {
            String members = token.substring(2);
            boolean needsEscape = members.startsWith("]") || members.startsWith("-");
            return "[^" + StringTerms.STRAY_RANGE + (needsEscape ? "\\" : "") + members;
        }
        return token;
    }

    private void measure(Matcher token) {
        String text = token.group();
        if (text.equals("(") || text.equals("(?<") || (token.group("on") != null && text.endsWith(":"))) {
            enclosing.push(group);
            group = new Group(group.dotMatchesNewline);
        }
        if (token.group("on") != null) {
            group.dotMatchesNewline |= token.group("on").contains("s");
            group.dotMatchesNewline &=
                    !Objects.requireNonNullElse(token.group("off"), "").contains("s");
        } else if (token.group("least") != null) {
            int times = Integer.parseInt(Objects.requireNonNullElse(token.group("most"), token.group("least")));
            lastRepeats *= Math.max(times, 1);
            lastSize *= Math.max(times, 1);
        } else if (text.equals(")") && !enclosing.isEmpty()) {
            lastRepeats = group.repeats;
            lastSize = group.size;
            group = enclosing.pop();
        } else {
            lastRepeats = 1;
            lastSize = 1;
        }
        group.repeats = Math.max(group.repeats, lastRepeats);
        group.size += lastSize;
        if (lastRepeats > MOST_REPEATS || group.size > LARGEST_EXPANSION || enclosing.size() > DEEPEST_NESTING) {
            throw new PatternSyntaxException("it may repeat %d times, nest %d deep and expand to %d characters at most"
                    .formatted(MOST_REPEATS, DEEPEST_NESTING, LARGEST_EXPANSION));
        }
    }
}

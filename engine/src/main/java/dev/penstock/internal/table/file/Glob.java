package dev.penstock.internal.table.file;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.re2j.Pattern;
import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * The patterns of paths that have the same text before their first wildcard, and so share one listing. {@code *} and
 * {@code ?} match within a name, and {@code **} across directories.
 *
 * @param depth how many levels below the prefix's directory a match may lie
 */
record Glob(String prefix, int depth, Pattern regexp) {

    static final int MAXIMUM_EXPANSIONS = 10_000;
    static final int MAXIMUM_MATCHES = 100_000;

    private static final int LONGEST_PATTERN = 4096;
    private static final CharMatcher WILDCARD = CharMatcher.anyOf("*?");
    private static final java.util.regex.Pattern RANGE =
            java.util.regex.Pattern.compile("([0-9]{1,18})\\.\\.([0-9]{1,18})");
    private static final java.util.regex.Pattern PIECE =
            java.util.regex.Pattern.compile("(?<=^|/)\\*\\*/|\\*{2,}|[*?]|[^*?]+");

    static boolean hasWildcard(String pattern) {
        return WILDCARD.matchesAnyOf(pattern);
    }

    /** The texts that {@code {a,b}} and {@code {1..9}} stand for, each once. No error quotes the pattern, which may be a URL. */
    static List<String> expand(String pattern) {
        List<String> texts = List.of("");
        int at = 0;
        for (int open = pattern.indexOf('{'); open >= 0; open = pattern.indexOf('{', at)) {
            int close = pattern.indexOf('}', open);
            if (close < 0 || pattern.lastIndexOf('{', close) > open || pattern.length() > LONGEST_PATTERN) {
                throw new PenstockException(
                        ErrorCode.BAD_ARGUMENTS,
                        "Braces in a path must be closed and cannot nest, and such a path may have " + LONGEST_PATTERN
                                + " characters");
            }
            String before = pattern.substring(at, open);
            List<String> choices = choices(pattern.substring(open + 1, close));
            requireFew((long) texts.size() * choices.size());
            texts = texts.stream()
                    .flatMap(text -> choices.stream().map(choice -> text + before + choice))
                    .toList();
            at = close + 1;
        }
        String rest = pattern.substring(at);
        return texts.stream().map(text -> text + rest).distinct().toList();
    }

    /** A zero in front of either end of a range makes all its numbers equally wide. */
    private static List<String> choices(String inside) {
        Matcher range = RANGE.matcher(inside);
        if (!range.matches()) {
            return List.of(inside.split(",", -1));
        }
        List<String> ends = List.of(range.group(1), range.group(2));
        LongSummaryStatistics numbers = ends.stream().mapToLong(Long::parseLong).summaryStatistics();
        requireFew(numbers.getMax() - numbers.getMin() + 1);
        int width = ends.stream().anyMatch(end -> end.length() > 1 && end.startsWith("0"))
                ? Math.max(ends.get(0).length(), ends.get(1).length())
                : 0;
        return LongStream.rangeClosed(numbers.getMin(), numbers.getMax())
                .mapToObj(number -> Strings.padStart(Long.toString(number), width, '0'))
                .toList();
    }

    private static void requireFew(long expansions) {
        if (expansions > MAXIMUM_EXPANSIONS) {
            throw new PenstockException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The braces of a path may stand for %d paths. Narrow them, or use *".formatted(MAXIMUM_EXPANSIONS));
        }
    }

    /**
     * The paths that some expanded patterns name, in order. One without a wildcard names itself.
     *
     * @param lister tells the paths that may match a glob
     */
    static List<String> find(List<String> patterns, BiConsumer<Glob, Consumer<String>> lister) {
        Set<String> found = new TreeSet<>();
        patterns.stream().filter(pattern -> !hasWildcard(pattern)).forEach(found::add);
        patterns.stream()
                .filter(Glob::hasWildcard)
                .collect(Collectors.groupingBy(pattern -> pattern.substring(0, WILDCARD.indexIn(pattern))))
                .forEach((prefix, alike) -> {
                    Glob glob = of(prefix, alike);
                    lister.accept(glob, path -> {
                        if (glob.regexp().matches(path) && found.add(path) && found.size() > MAXIMUM_MATCHES) {
                            throw new PenstockException(
                                    ErrorCode.LIMIT_EXCEEDED,
                                    "A path may match %d files. Narrow it".formatted(MAXIMUM_MATCHES));
                        }
                    });
                });
        return List.copyOf(found);
    }

    private static Glob of(String prefix, List<String> patterns) {
        int depth = patterns.stream()
                .mapToInt(pattern -> pattern.contains("**")
                        ? Integer.MAX_VALUE
                        : 1 + CharMatcher.is('/').countIn(pattern.substring(prefix.length())))
                .max()
                .orElseThrow();
        return new Glob(
                prefix,
                depth,
                Pattern.compile(patterns.stream().map(Glob::regexp).collect(Collectors.joining("|")), Pattern.DOTALL));
    }

    private static String regexp(String pattern) {
        return PIECE.matcher(pattern)
                .results()
                .map(piece -> switch (piece.group()) {
                    case "**/" -> "(?:.*/)?";
                    case "*" -> "[^/]*";
                    case "?" -> "[^/]";
                    default -> piece.group().startsWith("**") ? ".*" : Pattern.quote(piece.group());
                })
                .collect(Collectors.joining());
    }
}

package dev.penstock.internal.sql.function.search;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import com.google.common.base.CharMatcher;
import com.google.re2j.Matcher;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;

/** Finds which of several regular expressions match a text, for the {@code multiMatch} functions. */
final class MultiMatches {
    /** A pattern of only these characters matches just itself. */
    private static final CharMatcher LITERAL = CharMatcher.inRange(' ', '~').and(CharMatcher.noneOf("\\|()^$.[]?*+{}"));

    private MultiMatches() {}

    /**
     * Takes a text and an array of patterns.
     *
     * @param result gets for each row the numbers of the patterns that match, in the order in which their matches end
     */
    static Term of(Arguments arguments, Type type, Function<ArrayColumn, Column> result) {
        if (arguments.get(1) instanceof Constant constant
                && constant.value() instanceof List<?> sources
                && sources.stream()
                        .allMatch(source -> source instanceof Bytes text && LITERAL.matchesAllOf(text.toString()))) {
            List<Bytes> needles = sources.stream().map(Bytes.class::cast).toList();
            return Terms.kernel(
                    type,
                    input ->
                            result.apply(inOrder(input.rowCount(), row -> literalEnds(input.strings(0), row, needles))),
                    arguments.get(0));
        }
        Function<Bytes, Regexp> patterns = Regexp.cached(MultiMatches::compile);
        return Terms.kernel(
                type,
                input -> result.apply(inOrder(
                        input.rowCount(),
                        row -> ends(input.strings(0).get(row), (List<?>) input.get(1, row), patterns))),
                arguments.get(0),
                arguments.get(1));
    }

    /** A pattern ends at its first zero byte, since ClickHouse passes it on as a string of C. */
    static Regexp compile(Bytes source) {
        int end = com.google.common.primitives.Bytes.indexOf(source.array(), (byte) 0);
        return Regexp.compile(end < 0 ? source : new Bytes(Arrays.copyOf(source.array(), end)), BAD_ARGUMENTS);
    }

    private static int[] literalEnds(BytesColumn texts, int row, List<Bytes> needles) {
        int[] ends = new int[needles.size()];
        for (int i = 0; i < ends.length; i++) {
            int start = Ascii.indexOf(texts.data(), texts.start(row), texts.end(row), needles.get(i));
            ends[i] = start < 0 ? -1 : start + needles.get(i).length();
        }
        return ends;
    }

    private static int[] ends(Bytes text, List<?> sources, Function<Bytes, Regexp> patterns) {
        String escaped = InvalidUtf8Escapes.toText(text);
        int[] ends = new int[sources.size()];
        for (int i = 0; i < ends.length; i++) {
            Matcher match = patterns.apply((Bytes) sources.get(i)).matcher(escaped);
            ends[i] = match.find() ? match.end() : -1;
        }
        return ends;
    }

    /** The function gives the end of each pattern's first match in a row, or -1. */
    private static ArrayColumn inOrder(int rowCount, IntFunction<int[]> endsOfRow) {
        LongColumn numbers = new LongColumn();
        int[] starts = new int[rowCount + 1];
        for (int row = 0; row < rowCount; row++) {
            int[] ends = endsOfRow.apply(row);
            long[] matches = new long[ends.length];
            int count = 0;
            for (int i = 0; i < ends.length; i++) {
                if (ends[i] >= 0) {
                    matches[count++] = (long) ends[i] << Integer.SIZE | (i + 1);
                }
            }
            Arrays.sort(matches, 0, count);
            for (int i = 0; i < count; i++) {
                numbers.add(matches[i] & Integer.MAX_VALUE);
            }
            starts[row + 1] = numbers.size();
        }
        return ArrayColumn.of(numbers, starts);
    }
}

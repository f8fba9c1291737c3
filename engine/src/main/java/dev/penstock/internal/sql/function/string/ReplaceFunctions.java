package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.string.StringTerms.PLAIN_STRING;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Replaces parts of a string. */
public final class ReplaceFunctions {
    private static final Pattern ESCAPE = Pattern.compile("\\\\(.?)", Pattern.DOTALL);
    private static final Pattern LITERAL = Pattern.compile("[^\\\\|()^$.\\[?*+{\\x00]+");

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("replaceAll", "replace")
                    .takes(PLAIN_STRING, PLAIN_STRING, PLAIN_STRING)
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .by(ReplaceFunctions::replaceAll),
            scalar("replaceOne")
                    .takes(PLAIN_STRING, PLAIN_STRING, PLAIN_STRING)
                    .java(STRING, StringTerms.kernel(ReplaceFunctions::replaceOne)),
            scalar("replaceRegexpAll", "regexp_replace")
                    .takes(PLAIN_STRING, PLAIN_STRING, PLAIN_STRING)
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .by(arguments -> replaceRegexp(arguments, true)),
            scalar("replaceRegexpOne")
                    .takes(PLAIN_STRING, PLAIN_STRING, PLAIN_STRING)
                    .with(PROPAGATES_NULLS)
                    .by(arguments -> replaceRegexp(arguments, false)),
            translate(TextUnit.BYTE),
            translate(TextUnit.CHARACTER),
            overlay(TextUnit.BYTE),
            overlay(TextUnit.CHARACTER));

    private ReplaceFunctions() {}

    /** Java takes the rows whose result could be too large, and measures them. */
    private static Term replaceAll(Arguments arguments) {
        Term general = StringTerms.java(STRING, arguments.all(), ReplaceFunctions::replaceEach);
        Term usual = Terms.sql(STRING, "replace({0}, {1}, {2})", arguments.all());
        Term isSmall = Terms.condition(
                "strlen({0}) * strlen({1}) <= " + StringTerms.LARGEST_RESULT_BYTES, arguments.get(0), arguments.get(2));
        return StringTerms.ifValidUtf8(arguments.all(), StringTerms.either(isSmall, usual, general), general);
    }

    private static String replaceEach(KernelArguments row) {
        if (row.text(1).isEmpty()) {
            return row.text(0);
        }
        List<String> parts = SplitFunctions.split(row.text(0), row.text(1));
        StringTerms.checkSize((parts.size() - 1L) * row.bytes(2).length());
        return String.join(row.text(2), parts);
    }

    private static String replaceOne(KernelArguments row) {
        String raw = row.text(0);
        String needle = row.text(1);
        int found = needle.isEmpty() ? -1 : raw.indexOf(needle);
        return found < 0 ? raw : raw.substring(0, found) + row.text(2) + raw.substring(found + needle.length());
    }

    private static Term replaceRegexp(Arguments arguments, boolean all) {
        Function<Bytes, Regexp> patterns = Regexp.cached(source -> Regexp.compile(source, BAD_ARGUMENTS));
        Term general = StringTerms.java(
                STRING,
                arguments.all(),
                row -> row.bytes(1).length() == 0 ? row.bytes(0) : replaced(row, patterns.apply(row.bytes(1)), all));
        if (!(arguments.get(1) instanceof Constant pattern
                && pattern.value() instanceof Bytes source
                && source.length() > 0
                && arguments.get(2) instanceof Constant replacement
                && replacement.value() instanceof Bytes template)) {
            return general;
        }
        if (LITERAL.matcher(StringTerms.raw(source)).matches() && !arguments.isConstantInClickHouse(0)) {
            // ClickHouse then takes the replacement as it is, backslashes and all.
            return arguments.call(all ? "replaceAll" : "replaceOne", arguments.all());
        }
        Regexp regexp = patterns.apply(source);
        String rewrite = expand(StringTerms.raw(template), regexp, group -> "\\" + group, "\\\\");
        if (all && regexp.mayMatchEmpty()) {
            return general;
        }
        Term usual = Terms.sql(
                STRING,
                "regexp_replace({0}, {1}, {2}" + (all ? ", 'g')" : ")"),
                arguments.get(0),
                regexp.operand(),
                new Constant(STRING, StringTerms.bytes(rewrite)));
        return StringTerms.ifValidUtf8(List.of(arguments.get(0), replacement), usual, general);
    }

    private static Bytes replaced(KernelArguments row, Regexp regexp, boolean all) {
        String text = InvalidUtf8Escapes.toText(row.bytes(0));
        String template = InvalidUtf8Escapes.toText(row.bytes(2));
        StringBuilder result = new StringBuilder();
        int[] copied = {0};
        regexp.forEachMatch(text, match -> {
            result.append(text, copied[0], match.start())
                    .append(expand(
                            template, regexp, group -> Objects.requireNonNullElse(match.group(group), ""), "\\"));
            StringTerms.checkSize(result.length() - match.end());
            copied[0] = match.end();
            return all;
        });
        return InvalidUtf8Escapes.fromText(
                result.append(text, copied[0], text.length()).toString());
    }

    /** In a replacement, a backslash before a digit names a group, and before anything else stands for that thing. */
    private static String expand(String template, Regexp regexp, IntFunction<String> groups, String backslash) {
        return ESCAPE.matcher(template).replaceAll(escape -> {
            String escaped = escape.group(1);
            if (escaped.isEmpty() || !Ascii.isDigit(escaped.charAt(0))) {
                return Matcher.quoteReplacement(escaped.isEmpty() || escaped.equals("\\") ? backslash : escaped);
            }
            int group = Integer.parseInt(escaped);
            if (group > regexp.groupCount()) {
                throw new DataException(
                        BAD_ARGUMENTS,
                        "The replacement names group " + group + ", but the pattern has " + regexp.groupCount());
            }
            return Matcher.quoteReplacement(groups.apply(group));
        });
    }

    /** A character that has no partner is removed. */
    private static FunctionDefinition translate(TextUnit unit) {
        return scalar("translate" + unit.suffix())
                .takes(PLAIN_STRING, PLAIN_STRING, PLAIN_STRING)
                .by(arguments -> {
                    List<String> from = characters(arguments, 1, unit);
                    List<String> to = characters(arguments, 2, unit);
                    if (to.size() > from.size()) {
                        throw new PenstockException(
                                BAD_ARGUMENTS, "The third argument of translate cannot be longer than the second");
                    }
                    Map<String, String> partners = new HashMap<>();
                    for (int i = 0; i < from.size(); i++) {
                        partners.put(from.get(i), i < to.size() ? to.get(i) : "");
                    }
                    return StringTerms.java(
                            STRING,
                            List.of(arguments.get(0)),
                            row -> unit.split(row.text(0)).stream()
                                    .map(character -> partners.getOrDefault(character, character))
                                    .collect(joining()));
                });
    }

    private static List<String> characters(Arguments arguments, int index, TextUnit unit) {
        Bytes characters = (Bytes) arguments.constant(arguments.get(index));
        if (unit == TextUnit.BYTE && !StringTerms.isAscii(characters)) {
            throw new PenstockException(BAD_ARGUMENTS, "translate maps only ASCII characters. Use translateUTF8");
        }
        return unit.split(StringTerms.raw(characters));
    }

    private static FunctionDefinition overlay(TextUnit unit) {
        return scalar("overlay" + unit.suffix())
                .takes(PLAIN_STRING, PLAIN_STRING, INTEGER)
                .optional(INTEGER)
                .with(ANY_CASE)
                .java(STRING, StringTerms.kernel(row -> {
                    String raw = row.text(0);
                    long offset = Math.max(row.number(2), -Long.MAX_VALUE);
                    int size = unit.length(raw);
                    long start = offset > 0 ? Math.min(offset - 1, size) : Math.max(size + offset, 0);
                    long length = row.number(3, -1);
                    long end = start + Math.min(length < 0 ? unit.length(row.text(1)) : length, size);
                    return raw.substring(0, unit.skip(raw, 0, start))
                            + row.text(1)
                            + raw.substring(unit.after(raw, end));
                }));
    }
}

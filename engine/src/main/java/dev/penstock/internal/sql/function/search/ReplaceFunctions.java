package dev.penstock.internal.sql.function.search;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.string.StringTerms.PLAIN_STRING;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.string.KernelArguments;
import dev.penstock.internal.sql.function.string.StringTerms;
import dev.penstock.internal.sql.function.string.TextUnit;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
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
                    .with(ANY_CASE)
                    .kernel(STRING, input -> replace(input, true)),
            scalar("replaceOne")
                    .takes(PLAIN_STRING, PLAIN_STRING, PLAIN_STRING)
                    .kernel(STRING, input -> replace(input, false)),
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

    private static Column replace(KernelInput input, boolean all) {
        BytesColumn texts = input.strings(0);
        BytesColumn needles = input.strings(1);
        BytesColumn replacements = input.strings(2);
        return BytesColumn.of(input.rowCount(), (row, result) -> {
            int copied = texts.start(row);
            for (long count = 1; needles.length(row) > 0 && (all || count == 1); count++) {
                int found = Ascii.indexOf(
                        texts.data(), copied, texts.end(row), needles.data(), needles.start(row), needles.end(row));
                if (found < 0) {
                    break;
                }
                StringTerms.checkSize(count * replacements.length(row));
                result.write(texts.data(), copied, found);
                result.write(replacements, row);
                copied = found + needles.length(row);
            }
            result.write(texts.data(), copied, texts.end(row));
        });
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
        Optional<SimpleRegexp> simple = regexp.simple();
        if (simple.isPresent()) {
            return Terms.kernel(
                    STRING, replacing(simple.get(), StringTerms.bytes(rewrite).array(), all), arguments.get(0));
        }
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

    private static ColumnKernel replacing(SimpleRegexp regexp, byte[] rewrite, boolean all) {
        return input -> {
            SimpleRegexp.Match match = regexp.newMatch();
            return Kernels.bytesToBytes((text, from, to, result) -> {
                        long before = result.sizeBytes();
                        int copied = from;
                        while ((all || copied == from) && match.find(text, copied, to)) {
                            result.write(text, copied, match.start(0));
                            writeReplacement(text, match, rewrite, result);
                            copied = match.end(0);
                            StringTerms.checkSize(result.sizeBytes() - before - (copied - from));
                        }
                        result.write(text, copied, to);
                    })
                    .compute(input);
        };
    }

    /** In the rewrite, a backslash is followed by a group's digit or by another backslash. */
    private static void writeReplacement(byte[] text, SimpleRegexp.Match match, byte[] rewrite, BytesColumn result) {
        for (int at = 0; at < rewrite.length; at++) {
            if (rewrite[at] == '\\' && rewrite[++at] != '\\') {
                result.write(text, match.start(rewrite[at] - '0'), match.end(rewrite[at] - '0'));
            } else {
                result.write(rewrite[at]);
            }
        }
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
                    List<Bytes> from = characters(arguments, 1, unit);
                    List<Bytes> to = characters(arguments, 2, unit);
                    if (to.size() > from.size()) {
                        throw new PenstockException(
                                BAD_ARGUMENTS, "The third argument of translate cannot be longer than the second");
                    }
                    Map<Bytes, Bytes> partners = new HashMap<>();
                    for (int i = 0; i < from.size(); i++) {
                        partners.put(from.get(i), i < to.size() ? to.get(i) : Bytes.EMPTY);
                    }
                    return Terms.kernel(STRING, translating(unit, partners), arguments.get(0));
                });
    }

    /** Only a character whose first byte starts one that has a partner is looked up. */
    private static ColumnKernel translating(TextUnit unit, Map<Bytes, Bytes> partners) {
        boolean[] mayChange = StringTerms.byteSet(first ->
                partners.keySet().stream().anyMatch(character -> (character.array()[0] & 0xFF) == first));
        return Kernels.bytesToBytes((text, from, to, result) -> {
            int copied = from;
            for (int at = from, end; at < to; at = end) {
                end = unit.next(text, at, to);
                Bytes partner =
                        mayChange[text[at] & 0xFF] ? partners.get(new Bytes(Arrays.copyOfRange(text, at, end))) : null;
                if (partner != null) {
                    result.write(text, copied, at);
                    result.write(partner);
                    copied = end;
                }
            }
            result.write(text, copied, to);
        });
    }

    private static List<Bytes> characters(Arguments arguments, int index, TextUnit unit) {
        Bytes characters = (Bytes) arguments.constant(arguments.get(index));
        if (unit == TextUnit.BYTE && !StringTerms.isAscii(characters)) {
            throw new PenstockException(BAD_ARGUMENTS, "translate maps only ASCII characters. Use translateUTF8");
        }
        return unit.split(characters);
    }

    private static FunctionDefinition overlay(TextUnit unit) {
        return scalar("overlay" + unit.suffix())
                .takes(PLAIN_STRING, PLAIN_STRING, INTEGER)
                .optional(INTEGER)
                .with(ANY_CASE)
                .kernel(STRING, input -> overlay(unit, input));
    }

    private static Column overlay(TextUnit unit, KernelInput input) {
        BytesColumn texts = input.strings(0);
        BytesColumn pieces = input.strings(1);
        return BytesColumn.of(input.rowCount(), (row, result) -> {
            byte[] text = texts.data();
            int from = texts.start(row);
            int to = texts.end(row);
            long offset = Math.max(input.longs(2).getLong(row), -Long.MAX_VALUE);
            int size = unit.length(text, from, to);
            long start = offset > 0 ? Math.min(offset - 1, size) : Math.max(size + offset, 0);
            long length = input.argumentCount() > 3 ? input.longs(3).getLong(row) : -1;
            long end = start
                    + Math.min(
                            length < 0 ? unit.length(pieces.data(), pieces.start(row), pieces.end(row)) : length, size);
            result.write(text, from, unit.skip(text, from, to, start));
            result.write(pieces, row);
            result.write(text, unit.after(text, from, to, end), to);
        });
    }
}

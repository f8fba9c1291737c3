package dev.penstock.internal.sql.function.search;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.string.StringTerms.PLAIN_STRING;
import static dev.penstock.internal.sql.function.string.StringTerms.STRINGS;
import static dev.penstock.internal.sql.function.string.StringTerms.TEXT_OR_ENUM;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.INDEX_OF_POSITIONAL_ARGUMENT_IS_OUT_OF_RANGE;

import com.google.re2j.Matcher;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.string.StringTerms;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Matches regular expressions, and takes out what they match. */
public final class RegexpFunctions {
    private static final String QUOTED = "\0\\|()^$.[]?*+{:-";
    private static final boolean[] IS_QUOTED = StringTerms.byteSet(unit -> QUOTED.indexOf(unit) >= 0);
    private static final ArrayType GROUPS = new ArrayType(STRINGS);

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("match", "regexp_matches")
                    .takes(TEXT_OR_ENUM, PLAIN_STRING)
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .by(RegexpFunctions::match),
            scalar("multiMatchAny")
                    .takes(PLAIN_STRING, StringTerms.ARRAY_OF_STRINGS)
                    .by(RegexpFunctions::matchAny),
            scalar("multiMatchAnyIndex")
                    .takes(PLAIN_STRING, StringTerms.ARRAY_OF_STRINGS)
                    .by(arguments -> MultiMatches.of(arguments, UINT64, RegexpFunctions::firsts)),
            scalar("multiMatchAllIndices")
                    .takes(PLAIN_STRING, StringTerms.ARRAY_OF_STRINGS)
                    .by(arguments -> MultiMatches.of(arguments, new ArrayType(UINT64), found -> found)),
            scalar("extract")
                    .takes(PLAIN_STRING, PLAIN_STRING)
                    .with(PROPAGATES_NULLS)
                    .by(RegexpFunctions::extract),
            scalar("regexpExtract", "regexp_extract")
                    .takes(PLAIN_STRING, PLAIN_STRING)
                    .optional(INTEGER)
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .by(RegexpFunctions::extract),
            scalar("extractAll").takes(PLAIN_STRING, PLAIN_STRING).by(RegexpFunctions::extractAll),
            scalar("extractGroups").takes(TEXT, PLAIN_STRING).by(RegexpFunctions::extractGroups),
            scalar("extractAllGroupsVertical", "extractAllGroups")
                    .takes(TEXT, PLAIN_STRING)
                    .by(arguments -> extractAllGroups(arguments, false)),
            scalar("extractAllGroupsHorizontal")
                    .takes(TEXT, PLAIN_STRING)
                    .by(arguments -> extractAllGroups(arguments, true)),
            countMatches("countMatches", ""),
            countMatches("countMatchesCaseInsensitive", "(?i)"),
            scalar("regexpQuoteMeta").takes(PLAIN_STRING).kernel(STRING, Kernels.bytesToBytes(RegexpFunctions::quote)));

    private RegexpFunctions() {}

    private static void quote(byte[] text, int from, int to, BytesColumn result) {
        for (int at = from; at < to; at++) {
            if (IS_QUOTED[text[at] & 0xFF]) {
                result.write((byte) '\\');
            }
            result.write(text[at]);
        }
    }

    private static Term match(Arguments arguments) {
        Term text = SearchFunctions.haystack(arguments);
        Term pattern = arguments.get(1);
        Optional<Bytes> known = StringTerms.constantPattern(arguments, 1);
        if (known.isPresent()) {
            Regexp regexp = Regexp.compile(known.get());
            return withKernel(
                    Terms.condition("regexp_matches({0}, {1})", text, regexp.operand()),
                    text,
                    values -> regexp.isFoundIn((Bytes) values[0]) ? 1L : 0L);
        }
        Function<Bytes, Regexp> patterns = Regexp.cached(Regexp::compile);
        return StringTerms.java(
                UINT8,
                List.of(text, pattern),
                row -> patterns.apply(row.bytes(1)).isFoundIn(row.bytes(0)));
    }

    /** DuckDB's RE2 is several times faster than re2j, which wins only by skipping the texts that repeat. */
    private static Term withKernel(Term sql, Term text, Kernel kernel) {
        return Terms.withKernel(
                sql, Terms.kernel(sql.type(), Kernels.ifFewDistinctValues(Kernels.rowByRow(kernel)), text));
    }

    private static Term matchAny(Arguments arguments) {
        if (!(arguments.get(1) instanceof Constant constant && constant.value() instanceof List<?> sources)
                || sources.isEmpty()) {
            return MultiMatches.of(
                    arguments,
                    UINT8,
                    found -> LongColumn.of(found.size(), row -> found.end(row) > found.start(row) ? 1 : 0));
        }
        return BasicTerms.any(sources.stream()
                .map(source -> Terms.condition(
                        "regexp_matches({0}, {1})",
                        arguments.get(0), MultiMatches.compile((Bytes) source).operand()))
                .toList());
    }

    /** The first number of each array, or 0. */
    private static Column firsts(ArrayColumn found) {
        LongColumn numbers = (LongColumn) found.elements();
        return LongColumn.of(
                found.size(), row -> found.end(row) > found.start(row) ? numbers.getLong(found.start(row)) : 0);
    }

    private static Term extract(Arguments arguments) {
        Regexp regexp = regexp(arguments);
        if (arguments.count() > 2 && !arguments.get(2).traits().isConstant()) {
            return Terms.java(
                    STRING,
                    values -> firstMatch(regexp, (Bytes) values[0], requireGroup(regexp, (Long) values[1])),
                    arguments.get(0),
                    arguments.get(2));
        }
        int group = requireGroup(
                regexp, arguments.count() > 2 ? arguments.constantLong(2) : Math.min(regexp.groupCount(), 1));
        Optional<SimpleRegexp> simple = regexp.simple();
        if (simple.isPresent()) {
            return Terms.kernel(
                    STRING, input -> extractFirst(input, simple.get().newMatch(), group), arguments.get(0));
        }
        // DuckDB reaches only the first nine groups.
        if (group <= 9) {
            return withKernel(
                    Terms.sql(STRING, "regexp_extract({0}, {1}, " + group + ")", arguments.get(0), regexp.operand()),
                    arguments.get(0),
                    values -> firstMatch(regexp, (Bytes) values[0], group));
        }
        return Terms.sql(
                STRING,
                "CASE WHEN {0} IS NOT NULL THEN coalesce({1}[" + group + "], '') END",
                arguments.get(0),
                extractGroups(arguments));
    }

    private static Column extractFirst(KernelInput input, SimpleRegexp.Match match, int group) {
        return Kernels.bytesToBytes((text, from, to, result) -> {
                    if (match.find(text, from, to)) {
                        result.write(text, match.start(group), match.end(group));
                    }
                })
                .compute(input);
    }

    private static Column extractEach(KernelInput input, SimpleRegexp.Match match, int group) {
        return Kernels.bytesToArray((text, from, to, parts) -> {
                    for (int at = from; match.find(text, at, to); at = match.end(0)) {
                        parts.add(text, match.start(group), match.end(group));
                    }
                })
                .compute(input);
    }

    private static int requireGroup(Regexp regexp, long group) {
        if (group < 0 || group > regexp.groupCount()) {
            throw new DataException(
                    INDEX_OF_POSITIONAL_ARGUMENT_IS_OUT_OF_RANGE,
                    "The regular expression has groups 0 to " + regexp.groupCount() + ", and no group " + group);
        }
        return (int) group;
    }

    private static Bytes firstMatch(Regexp regexp, Bytes text, int group) {
        Matcher match = regexp.matcher(InvalidUtf8Escapes.toText(text));
        return match.find() ? Regexp.group(match, group) : Bytes.EMPTY;
    }

    /** ClickHouse stops at the first empty match. */
    private static Term extractAll(Arguments arguments) {
        Regexp regexp = regexp(arguments);
        int group = Math.min(regexp.groupCount(), 1);
        Optional<SimpleRegexp> simple = regexp.simple();
        if (simple.isPresent()) {
            return Terms.kernel(
                    STRINGS, input -> extractEach(input, simple.get().newMatch(), group), arguments.get(0));
        }
        if (!regexp.mayMatchEmpty()) {
            return Terms.sql(
                    STRINGS,
                    "list_transform(regexp_extract_all({0}, {1}, " + group + "), {2})",
                    arguments.get(0),
                    regexp.operand(),
                    Terms.lambda(STRING, part -> Terms.sql(STRING, "coalesce({0}, '')", part)));
        }
        return StringTerms.java(STRINGS, List.of(arguments.get(0)), row -> {
            List<Bytes> parts = new ArrayList<>();
            regexp.forEachMatch(
                    InvalidUtf8Escapes.toText(row.bytes(0)),
                    match -> match.end() > match.start() && parts.add(Regexp.group(match, group)));
            return parts;
        });
    }

    private static Term extractGroups(Arguments arguments) {
        Regexp regexp = withGroups(arguments);
        return Terms.sql(
                STRINGS,
                "CASE WHEN regexp_matches({0}, {1}) THEN " + groupsOfEach("[regexp_extract({0}, {1}, %s)]", regexp)
                        + "[1] ELSE [] END",
                arguments.get(0),
                regexp.operand());
    }

    /** SQL for the groups of each match. The given SQL takes names for the groups, and has a struct for each match. */
    private static String groupsOfEach(String matches, Regexp regexp) {
        int count = regexp.groupCount();
        return "list_transform(" + matches.formatted("[" + Terms.holes(count, "'g%d'", ", ") + "]")
                + ", lambda found: [" + Terms.holes(count, "coalesce(struct_extract(found, 'g%d'), '')", ", ") + "])";
    }

    private static Term extractAllGroups(Arguments arguments, boolean byGroup) {
        Regexp regexp = withGroups(arguments);
        if (!regexp.mayMatchEmpty()) {
            Term byMatch = Terms.sql(
                    GROUPS,
                    groupsOfEach("regexp_extract_all({0}, {1}, %s)", regexp),
                    arguments.get(0),
                    regexp.operand());
            return byGroup ? Terms.let(byMatch, matches -> transposed(matches, regexp.groupCount())) : byMatch;
        }
        return StringTerms.java(GROUPS, List.of(arguments.get(0)), row -> {
            String text = InvalidUtf8Escapes.toText(row.bytes(0));
            List<List<Bytes>> matches = new ArrayList<>();
            regexp.forEachMatch(text, match -> match.start() < text.length() && matches.add(groups(match)));
            return byGroup
                    ? IntStream.range(0, regexp.groupCount())
                            .mapToObj(group -> matches.stream()
                                    .map(match -> match.get(group))
                                    .toList())
                            .toList()
                    : matches;
        });
    }

    private static Term transposed(Term matches, int groupCount) {
        return BasicTerms.array(
                GROUPS,
                IntStream.range(0, groupCount)
                        .mapToObj(group -> Terms.mapElements(
                                matches, match -> BasicTerms.elementAt(STRING, match, Constant.of(group))))
                        .toList());
    }

    private static FunctionDefinition countMatches(String name, String flags) {
        return scalar(name).takes(TEXT, PLAIN_STRING).by(arguments -> {
            Regexp regexp =
                    Regexp.compile(StringTerms.bytes(flags + StringTerms.raw(arguments.constant(arguments.get(1)))));
            return Terms.sql(
                    UINT64,
                    "len(list_filter(regexp_extract_all({0}, {1}), {2?}))",
                    arguments.get(0),
                    regexp.operand(),
                    Terms.lambda(STRING, part -> Terms.condition("{0} <> ''", part)));
        });
    }

    private static List<Bytes> groups(Matcher match) {
        return IntStream.rangeClosed(1, match.groupCount())
                .mapToObj(group -> Regexp.group(match, group))
                .toList();
    }

    private static Regexp regexp(Arguments arguments) {
        return Regexp.compile((Bytes) arguments.constant(arguments.get(1)));
    }

    private static Regexp withGroups(Arguments arguments) {
        Regexp regexp = regexp(arguments);
        if (regexp.groupCount() == 0) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "The regular expression has no groups. Put parentheses around what to extract");
        }
        return regexp;
    }
}

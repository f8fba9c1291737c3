package dev.penstock.internal.table.prune;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * No pruning changes an answer. Each seed makes a table of many tiny parts, with random keys and indexes, and compares random
 * filters with the same conditions inside an aggregate, where nothing is pruned. Odd seeds use Iceberg's layout.
 * {@code -Dpruning.seeds=N} runs more.
 */
class RandomPruningTest {
    private static final int COLUMNS = 5;
    private static final int CONDITIONS = 60;

    /**
     * A type of column.
     *
     * @param others constants of other types that it can be compared with
     * @param functions expressions of the column, for which {@code #} stands
     * @param searches conditions on the column, with {@code ?} for a needle
     */
    private record Kind(
            String type, List<String> values, List<String> others, List<String> functions, List<String> searches) {}

    private static final List<String> NUMBERS = list(
            "0;1;-1;2.5;255;256;-0.;0.1;1e30;nan;inf;18446744073709551615;9007199254740993;toDecimal64('2.50', 2);'3';NULL");
    private static final List<String> OF_INTEGERS = list(
            "toUInt8(#);toInt64(#);toUInt64(#);toFloat64(#);# + 1;# - 200;# * 3;intDiv(#, 2);# % 3;toDateTime(#);fromUnixTimestamp64Milli(#)");
    private static final List<String> TEXTS = list(
            "'';'a';'a b';'ab c';'b-ab';'A B';'é';'é a';'\\xC3';'\\xFFa';'a\\0';'a%b';'abc abd';'\\xF4\\x8F\\xBF\\xBF'");
    private static final List<String> OF_TEXTS = list("lower(#);length(#);toString(#)");
    private static final List<String> IN_TEXTS = list(
            "# LIKE concat(?, '%');# LIKE concat('%', ?, '%');# LIKE concat('_', ?);# NOT LIKE ?;# LIKE 'a\\\\%%';startsWith(#, ?);endsWith(#, ?);hasToken(#, 'ab');"
                    + "hasToken(lower(#), 'a');multiSearchAny(#, [?, ?]);hasAnyTokens(#, ?);hasAllTokens(#, ?);hasAnyTokens(#, [?, ?])");

    /** Around changes of the clocks in Berlin, and in St John's, where they went back across midnight. */
    private static final List<String> SECONDS = list(
            "0;3600;1162089000;1162089059;1162089060;1162092000;1162092660;1729987199;1729990799;1729990800;1729994400;1730069999;1730070000;"
                    + "1711846799;1711846800;1730415600;1735689599;1735689600;4294967295");

    private static final List<String> TIMES = list(
            "toDate('2024-10-27');toDate('2006-10-29');toDate32('2024-10-28');toDate('2149-01-01');toDateTime(1729990800);toDateTime(1730070000, 'Europe/Berlin');toDateTime64(1729990799.5, 1);toDateTime64(1735689600, 9);'2024-10-27'");
    private static final List<String> OF_DATES = list(
            "toDate(#);toDate32(#);toDateTime(#);toDateTime64(#, 3, 'Asia/Kolkata');toYYYYMM(#);toYYYYMMDD(#);toYear(#);toMonday(#);toStartOfWeek(#);toLastDayOfWeek(#);toStartOfDay(#);"
                    + "toStartOfMonth(#);toStartOfQuarter(#);toStartOfYear(#);toLastDayOfMonth(#);toStartOfInterval(#, INTERVAL 3 DAY);toStartOfInterval(#, INTERVAL 2 WEEK);"
                    + "toStartOfInterval(#, INTERVAL 5 MONTH);dateTrunc('month', #);toStartOfDay(#, 'America/St_Johns');CAST(# AS Date);toUInt32(#)");
    private static final List<String> OF_TIMES = Stream.concat(
                    OF_DATES.stream(),
                    list(
                            "toStartOfHour(#);toStartOfMinute(#);toStartOfFifteenMinutes(#);timeSlot(#);toStartOfInterval(#, INTERVAL 5 HOUR);toStartOfInterval(#, INTERVAL 7 MINUTE);"
                                    + "dateTrunc('day', #, 'Europe/Berlin');toDate(#, 'America/St_Johns');toDate(toTimeZone(#, 'Asia/Kolkata'));toUnixTimestamp(#);toHour(#)")
                            .stream())
            .toList();

    private static final List<Kind> KINDS = List.of(
            scalar("UInt8", list("0;1;2;3;200;255"), NUMBERS, OF_INTEGERS),
            scalar(
                    "Int64",
                    list("-9223372036854775808;-1;0;3;256;9007199254740993;9223372036854775807"),
                    NUMBERS,
                    OF_INTEGERS),
            scalar("UInt64", list("0;3;255;9223372036854775808;18446744073709551615"), NUMBERS, OF_INTEGERS),
            scalar("Int128", list("-5;0;3;18446744073709551615"), NUMBERS, List.of()),
            scalar("Bool", list("true;false"), NUMBERS, List.of()),
            scalar("Float32", list("-1;-0.;0;0.1;2.5;nan;inf"), NUMBERS, List.of("-#")),
            scalar("Float64", list("-inf;-0.;0;0.1;2.5;9007199254740992;nan"), NUMBERS, List.of("-#")),
            scalar("Decimal(9, 2)", list("-1;0;0.1;2.5;2.51"), NUMBERS, List.of()),
            scalar("Decimal(50, 20)", list("-1;0;0.1;2.5;256"), NUMBERS, List.of()),
            scalar("Decimal(30, 1)", list("-1;0;0.1;2.5;256"), NUMBERS, List.of()),
            scalar(
                    "Enum8('z' = -1, 'a' = 1, 'm' = 3)",
                    list("'z';'a';'m'"),
                    list("1;2;-1;'a';'q'"),
                    List.of("toInt8(#)", "toString(#)")),
            scalar(
                    "IPv4",
                    list("'0.0.0.1';'10.0.0.1';'200.1.1.1'"),
                    list("1;3000000000;'10.0.0.1'"),
                    List.of("toUInt32(#)")),
            scalar(
                    "IPv6",
                    list("'::1';'1::';'ffff::1';'::ffff:10.0.0.1'"),
                    list("'1::';toIPv4('10.0.0.1')"),
                    List.of()),
            scalar(
                    "UUID",
                    Stream.of("00", "0f", "10", "f0", "f1")
                            .map(ends -> "'%s0000000-0000-0000-%s000-000000000000'"
                                    .formatted(ends.charAt(0), ends.charAt(1)))
                            .toList(),
                    List.of("'00000000-0000-0000-f000-000000000000'"),
                    List.of()),
            new Kind("String", TEXTS, List.of("toFixedString('a', 3)"), OF_TEXTS, IN_TEXTS),
            new Kind("String", TEXTS, TEXTS, OF_TEXTS, IN_TEXTS),
            new Kind("FixedString(7)", TEXTS, TEXTS, OF_TEXTS, IN_TEXTS),
            scalar("Date", list("0;13450;20023;20024;20028;20089;65535"), TIMES, OF_DATES),
            scalar("Date32", list("-25000;0;20023;20024;20089;100000"), TIMES, OF_DATES),
            scalar("DateTime", SECONDS, TIMES, OF_TIMES),
            scalar("DateTime('America/St_Johns')", SECONDS, TIMES, OF_TIMES),
            scalar(
                    "DateTime64(3, 'Europe/Berlin')",
                    Stream.concat(SECONDS.stream(), Stream.of("-1.5", "1729990799.999"))
                            .toList(),
                    TIMES,
                    OF_TIMES),
            new Kind(
                    "Array(Nullable(String))",
                    list("[];['a'];['a b', NULL];['', 'é'];['ab c', 'a']"),
                    List.of(),
                    List.of("length(#)"),
                    list(
                            "has(#, ?);has(#, NULL);hasAny(#, [?, ?]);hasAll(#, [?]);hasAll(#, []);hasAnyTokens(#, ?);hasAllTokens(#, 'a c')")),
            new Kind(
                    "Map(String, String)",
                    list("map();map('a', 'a');map('a', '', 'a', 'é');map('é', 'a b', '', 'ab c')"),
                    List.of(),
                    list("mapKeys(#);mapValues(#);#['a']"),
                    list(
                            "mapContains(#, ?);mapContainsValue(#, ?);#['a'] = ?;#[?] != '';#['é'] IN (?, ?);#['é'] LIKE '% b';#['a'] < ?;has(mapKeys(#), ?);mapContainsKeyLike(#, ?)")));

    /** Without the wide numbers, and the map that has a key twice. */
    private static final List<Kind> ICEBERG_KINDS = KINDS.stream()
            .filter(kind -> !Parser.type(kind.type()).isWideNumber())
            .map(kind -> new Kind(
                    kind.type(),
                    kind.values().stream()
                            .map(value -> value.replace("'', 'a', 'é'", "'', 'b', 'é'"))
                            .toList(),
                    kind.others(),
                    kind.functions(),
                    kind.searches()))
            .toList();

    private static final List<String> INDEX_TYPES = list(
            "minmax;set(0);set(1);bloom_filter;tokenbf_v1(256, 2, 0);ngrambf_v1(2, 256, 2, 0);text(tokenizer = 'array')");

    private static TestEngine engine;

    private Random random = new Random(0);
    private final List<Kind> kinds = new ArrayList<>();
    private final List<String> types = new ArrayList<>();

    @BeforeAll
    static void open(@TempDir Path directory) {
        engine = new TestEngine(directory);
    }

    @AfterAll
    static void close() {
        engine.close();
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("pruning.seeds", 3));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aFilterGivesTheSameRowsWithAndWithoutPruning(int seed) {
        random = new Random(seed * 7919L);
        String table = create(seed % 2 == 1);
        int pruned = 0;
        for (int i = 0; i < CONDITIONS; i++) {
            String condition = condition(2);
            String source = pick(List.of("t", "t", "t", "t FINAL", "v", "(SELECT * FROM t UNION ALL SELECT * FROM v)"));
            String zone = " SETTINGS session_timezone = '" + (i % 3 == 0 ? "America/St_Johns" : "") + "'";
            String expected;
            try {
                expected = engine.run(
                        "SELECT countIf(%1$s), sum(if(%1$s, id, 0)) FROM %2$s".formatted(condition, source) + zone);
            } catch (PenstockException e) {
                // Not every function takes every type and value.
                continue;
            }
            String query = "SELECT count(), sum(id) FROM %s WHERE %s".formatted(source, condition) + zone;
            assertThat(engine.run(query))
                    .as("seed %d: %s%n%s", seed, query, table)
                    .isEqualTo(expected);
            pruned += engine.run("EXPLAIN " + query).matches("(?s).*Parts: (\\d+)/(?!\\1\\b).*") ? 1 : 0;
        }
        assertThat(pruned).as("filters that skipped a part").isPositive();
    }

    /** Returns the statements. The first parts were written before two columns swapped their names and another was added. */
    private String create(boolean isIceberg) {
        for (int column = 0; column < COLUMNS; column++) {
            Kind kind = pick(isIceberg ? ICEBERG_KINDS : KINDS);
            kinds.add(kind);
            types.add(
                    kind.searches().isEmpty() || kind.type().equals("String")
                            ? pick(List.of("%s", "Nullable(%s)")).formatted(kind.type())
                            : kind.type());
        }
        kinds.set(2, kinds.get(1));
        types.set(2, types.get(1));
        int last = COLUMNS - 1;
        boolean isKey = !kinds.get(0).type().matches("(Float|Array|Map).*");
        String create =
                "CREATE OR REPLACE TABLE t (id UInt64, p UInt8, %s, %s) ENGINE = ReplacingMergeTree(id) PARTITION BY %s ORDER BY %s SETTINGS allow_nullable_key = %d, iceberg = %b"
                        .formatted(
                                IntStream.range(0, last)
                                        .mapToObj(i -> "c" + i + " " + types.get(i))
                                        .collect(joining(", ")),
                                IntStream.range(0, 2 * last)
                                        .mapToObj(i -> index(i, i / 2))
                                        .collect(joining(", ")),
                                isKey ? pick(List.of("p", "p", "c0", "(p % 2, c0)")) : "p",
                                isKey ? "(c0, id % 5)" : "id % 11",
                                types.get(0).startsWith("Nullable") ? 1 : 0,
                                isIceberg);
        List<String> statements = List.of(
                create,
                "SYSTEM STOP MERGES t",
                insert(0, last),
                "ALTER TABLE t RENAME COLUMN c1 TO other",
                "ALTER TABLE t RENAME COLUMN c2 TO c1",
                "ALTER TABLE t RENAME COLUMN other TO c2",
                "ALTER TABLE t ADD COLUMN c%d %s DEFAULT %s, ADD %s"
                        .formatted(last, types.get(last), value(last), index(2 * last, last)),
                insert(1, COLUMNS),
                "CREATE OR REPLACE VIEW v AS SELECT DISTINCT * FROM t WHERE p != 1");
        statements.forEach(engine::run);
        return String.join(";\n", statements);
    }

    private String index(int number, int column) {
        String name = "c" + column;
        List<String> expressions = kinds.get(column).functions().stream()
                .filter(each -> each.matches("(lower|map|toDate\\(#\\)|# %|-|#\\[).*"))
                .toList();
        return "INDEX i%d (%s) TYPE %s"
                .formatted(
                        number,
                        expressions.isEmpty() || random.nextBoolean()
                                ? name
                                : pick(expressions).replace("#", name),
                        pick(INDEX_TYPES));
    }

    private String insert(int batch, int columns) {
        return IntStream.range(12 * batch, 12 * batch + 12)
                .mapToObj(row -> IntStream.range(0, columns)
                        .mapToObj(this::value)
                        .collect(joining(", ", "(" + (1L << row) + ", " + random.nextInt(6) + ", ", ")")))
                .collect(joining(", ", "INSERT INTO t VALUES ", ""));
    }

    private String value(int column) {
        return types.get(column).startsWith("Nullable") && random.nextInt(4) == 0 ? "NULL" : constant(column);
    }

    private String constant(int column) {
        Kind kind = kinds.get(column);
        return "CAST(%s AS %s)".formatted(pick(kind.values()), kind.type());
    }

    private String condition(int depth) {
        return switch (depth == 0 ? -1 : random.nextInt(8)) {
            case 0 -> "NOT (" + condition(depth - 1) + ")";
            case 1 -> "(%s) AND (%s)".formatted(condition(depth - 1), condition(depth - 1));
            case 2 -> "(%s) OR (%s)".formatted(condition(depth - 1), condition(depth - 1));
            default -> test(random.nextInt(COLUMNS));
        };
    }

    private String test(int column) {
        Kind kind = kinds.get(column);
        String name = "c" + column;
        if (!kind.searches().isEmpty() && (kind.others().isEmpty() || random.nextBoolean())) {
            return Pattern.compile("[?]")
                    .matcher(pick(kind.searches()).replace("#", name))
                    .replaceAll(unused -> Matcher.quoteReplacement(pick(TEXTS)));
        }
        String function = kind.functions().isEmpty() || random.nextInt(3) == 0 ? "#" : pick(kind.functions());
        Supplier<String> operand = () -> random.nextInt(function.equals("#") ? 2 : 5) == 0
                ? pick(kind.others())
                : function.replace("#", constant(column));
        String subject = "(" + function.replace("#", name) + ")";
        return switch (random.nextInt(10)) {
            case 0 -> subject + pick(List.of(" IS NULL", " IS NOT NULL"));
            case 1, 2 ->
                "%s %s (%s, %s)".formatted(subject, pick(List.of("IN", "IN", "NOT IN")), operand.get(), operand.get());
            case 3 -> "(%s, p) IN ((%s, 1), (%s, 2))".formatted(subject, operand.get(), operand.get());
            case 4 -> operand.get() + " < " + subject;
            default -> subject + pick(List.of(" = ", " = ", " != ", " < ", " <= ", " > ", " >= ")) + operand.get();
        };
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static Kind scalar(String type, List<String> values, List<String> others, List<String> functions) {
        return new Kind(type, values, others, functions, List.of());
    }

    private static List<String> list(String items) {
        return List.of(items.split(";", -1));
    }
}

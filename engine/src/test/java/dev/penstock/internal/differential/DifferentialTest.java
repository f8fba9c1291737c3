package dev.penstock.internal.differential;

import static dev.penstock.spi.ErrorCode.LOGICAL_ERROR;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.testing.TestEngine;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares random typed expressions with a real ClickHouse, whose HTTP address is {@code -Dclickhouse.url}. Only an
 * expression that both answer counts, and {@link Agreement} says how the answers may differ. {@code
 * -Ddifferential.seed}, {@code .count}, {@code .functions}, a pattern for names, and {@code .containing}, a pattern for a part of
 * the call, choose them.
 */
@EnabledIfSystemProperty(named = "clickhouse.url", matches = ".+")
class DifferentialTest {
    /** Expressions share a query, since most of what a small query costs is the same for any. */
    private static final int BATCH = 8;

    private static final int LONGEST_SHOWN = 120;
    private static final int LONGEST_REUSED_VALUE = 200;

    private final HttpClient http = HttpClient.newHttpClient();
    private final String table = "differential_" + Long.toHexString(System.nanoTime());
    private final List<String> differences = new ArrayList<>();
    private final Map<String, Integer> refusedByClickHouse = new TreeMap<>();
    private int compared;
    private int refused;

    @Test
    void noAnswerDiffersInSilence(@TempDir Path directory) {
        long seed = Long.getLong("differential.seed", 10);
        int count = Integer.getInteger("differential.count", 20_000);
        try (TestEngine engine = new TestEngine(directory);
                Typer typer = new Typer(directory.resolve("typer"))) {
            for (String statement : Samples.createTable(table)) {
                engine.run(statement);
                assertThat(ask(statement).statusCode()).as(statement).isEqualTo(200);
            }
            RandomExpressions expressions = new RandomExpressions(
                    seed,
                    Pattern.compile(System.getProperty("differential.functions", ".*")),
                    Pattern.compile(System.getProperty("differential.containing", "")),
                    typer::typeOf);
            while (compared < count) {
                assertThat(refused).as("refusals").isLessThan(100 * count);
                compareBatch(engine, typer, expressions, Math.min(BATCH, count - compared));
            }
        } finally {
            ask("DROP TABLE IF EXISTS " + table);
        }
        differences.stream().sorted().forEach(System.out::println);
        System.out.printf(
                "Seed %d: %d compared, %d different. Not counted: %d that Penstock refused, and those that only ClickHouse refused: %s%n",
                seed, compared, differences.size(), refused, refusedByClickHouse);
        assertThat(differences.size())
                .as("differences, which are printed above")
                .isZero();
    }

    private void compareBatch(TestEngine engine, Typer typer, RandomExpressions expressions, int size) {
        String filter = expressions.nextFilter();
        Map<String, Type> batch = new LinkedHashMap<>();
        for (int i = 0; i < size; i++) {
            String expression = expressions.next();
            try {
                batch.put(expression, typer.typeOf(expression));
            } catch (RuntimeException e) {
                countRefusal(expression, e);
            }
        }
        Function<List<String>, Map<String, List<String>>> penstock =
                all -> answers(all, some -> ours(engine, some, query(some, filter)));
        Map<String, List<String>> ours = penstock.apply(List.copyOf(batch.keySet()));
        answers(List.copyOf(ours.keySet()), some -> theirs(some, query(some, filter)))
                .forEach((expression, theirs) -> {
                    List<String> answer = requireNonNull(ours.get(expression));
                    compared++;
                    if (!Agreement.holds(
                            expression,
                            theirs,
                            answer,
                            other -> requireNonNull(
                                    penstock.apply(List.of(other)).get(other)))) {
                        differences.add("%s where %s: ClickHouse %s, Penstock %s"
                                .formatted(expression, filter, unlike(theirs, answer), unlike(answer, theirs)));
                    } else if (answer.subList(1, answer.size()).equals(theirs.subList(1, theirs.size()))
                            && filter.equals("1")
                            && answer.stream().allMatch(value -> value.length() < LONGEST_REUSED_VALUE)) {
                        expressions.reuse(expression, requireNonNull(batch.get(expression)));
                    }
                });
    }

    private String query(List<String> expressions, String filter) {
        return IntStream.range(0, expressions.size())
                .mapToObj(i -> expressions.get(i) + " AS value" + i)
                .collect(joining(", ", "SELECT ", " FROM " + table + " WHERE " + filter + " ORDER BY id"));
    }

    /** The type and then the values of each expression that is answered. A batch that fails is halved. */
    private static Map<String, List<String>> answers(
            List<String> batch, Function<List<String>, Optional<String>> server) {
        Map<String, List<String>> answers = new LinkedHashMap<>();
        Optional<String> result = batch.isEmpty() ? Optional.empty() : server.apply(batch);
        if (result.isPresent()) {
            List<String[]> rows = Stream.of(result.get().split("(?<=\n)"))
                    .skip(1)
                    .map(line -> line.substring(0, line.length() - 1).split("\t", -1))
                    .toList();
            IntStream.range(0, batch.size())
                    .forEach(i -> answers.put(
                            batch.get(i), rows.stream().map(row -> row[i]).toList()));
        } else if (batch.size() > 1) {
            answers.putAll(answers(batch.subList(0, batch.size() / 2), server));
            answers.putAll(answers(batch.subList(batch.size() / 2, batch.size()), server));
        }
        return answers;
    }

    private Optional<String> ours(TestEngine engine, List<String> expressions, String query) {
        try {
            return Optional.of(
                    new String(engine.run((query + " FORMAT TSVWithNamesAndTypes").getBytes(UTF_8)), ISO_8859_1));
        } catch (RuntimeException e) {
            if (expressions.size() == 1) {
                countRefusal(expressions.get(0), e);
            }
            return Optional.empty();
        }
    }

    private void countRefusal(String expression, RuntimeException failure) {
        refused++;
        if (!(failure instanceof PenstockException refusal) || refusal.errorCode() == LOGICAL_ERROR) {
            differences.add(expression + " is an internal error: "
                    + shortened(String.valueOf(failure.getCause() == null ? failure : failure.getCause())));
        }
    }

    private Optional<String> theirs(List<String> expressions, String query) {
        // ClickHouse compiles an expression that it has seen a few times, and may then answer otherwise.
        HttpResponse<String> answer = ask(
                query
                        + " SETTINGS compile_expressions = 0, max_threads = 1, max_memory_usage = 1000000000, max_execution_time = 5 FORMAT TSVWithNamesAndTypes");
        if (answer.statusCode() == 200) {
            return Optional.of(answer.body());
        }
        if (expressions.size() == 1) {
            refusedByClickHouse.merge(
                    answer.body().replaceAll("(?s).*\\(([A-Z][A-Z_0-9]{4,})\\).*", "$1"), 1, Integer::sum);
        }
        return Optional.empty();
    }

    /** The lines of an answer that the other lacks, each with its place. */
    private static String unlike(List<String> answer, List<String> other) {
        return IntStream.range(0, answer.size())
                .filter(i -> i >= other.size() || !answer.get(i).equals(other.get(i)))
                .mapToObj(i -> (i == 0 ? "type" : "#" + (i - 1)) + " " + shortened(answer.get(i)))
                .collect(joining(" | "));
    }

    private static String shortened(String text) {
        return text.substring(0, Math.min(LONGEST_SHOWN, text.length())).replaceAll("[^ -~]", "?");
    }

    private HttpResponse<String> ask(String statement) {
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create(System.getProperty("clickhouse.url") + "?session_id=" + table))
                .version(HttpClient.Version.HTTP_1_1)
                .timeout(Duration.ofMinutes(1))
                .POST(HttpRequest.BodyPublishers.ofString(statement))
                .build();
        return http.sendAsync(request, HttpResponse.BodyHandlers.ofString(ISO_8859_1))
                .join();
    }
}

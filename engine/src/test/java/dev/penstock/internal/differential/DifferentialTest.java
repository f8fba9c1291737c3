package dev.penstock.internal.differential;

import static dev.penstock.internal.error.ErrorCode.LOGICAL_ERROR;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.testing.TestEngine;
import dev.penstock.internal.type.Type;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares random typed expressions with a real ClickHouse, whose HTTP address is {@code -Dclickhouse.url}. Only an
 * expression that both answer counts. {@code -Ddifferential.seed}, {@code .count} and {@code .functions}, a pattern
 * for names, choose them.
 */
@EnabledIfSystemProperty(named = "clickhouse.url", matches = ".+")
class DifferentialTest {
    /** The two sides' mathematical libraries differ in the last digits, and ClickHouse's exp and log by more. */
    private static final double FLOAT_TOLERANCE = 1e-8;

    private final HttpClient http = HttpClient.newHttpClient();
    private final String table = "differential_" + Long.toHexString(System.nanoTime());
    private final List<String> differences = new ArrayList<>();
    private final Map<String, Integer> refusedByClickHouse = new TreeMap<>();
    private int compared;
    private int refused;

    @Test
    void noAnswerDiffersInSilence(@TempDir Path directory) throws Exception {
        long seed = Long.getLong("differential.seed", 1);
        int count = Integer.getInteger("differential.count", 20_000);
        try (TestEngine engine = new TestEngine(directory)) {
            for (String statement : Samples.createTable(table)) {
                engine.run(statement);
                assertThat(ask(statement).statusCode()).as(statement).isEqualTo(200);
            }
            Function<String, Type> typer = sql ->
                    Parser.type(engine.run("SELECT toTypeName(" + sql + ") FROM " + table + " LIMIT 1 FORMAT TSVRaw"));
            RandomExpressions expressions = new RandomExpressions(
                    seed, Pattern.compile(System.getProperty("differential.functions", ".*")), typer);
            while (compared < count) {
                assertThat(refused).as("refusals").isLessThan(100 * count);
                String expression = expressions.next();
                if (agreeExactly(engine, expression, expressions.nextFilter())) {
                    expressions.reuse(expression, typer.apply(expression));
                }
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

    private boolean agreeExactly(TestEngine engine, String expression, String filter)
            throws IOException, InterruptedException {
        String query = "SELECT " + expression + " AS value FROM (SELECT * FROM " + table + " WHERE " + filter
                + ") ORDER BY id";
        String format = " FORMAT TSVWithNamesAndTypes";
        List<String> ours;
        try {
            ours = List.of(new String(engine.run((query + format).getBytes(UTF_8)), ISO_8859_1).split("\n", -1));
        } catch (RuntimeException e) {
            refused++;
            if (!(e instanceof PenstockException refusal) || refusal.code() == LOGICAL_ERROR) {
                differences.add(expression + " is an internal error: "
                        + shortened(String.valueOf(e.getCause() == null ? e : e.getCause())));
            }
            return false;
        }
        HttpResponse<String> answer =
                ask(query + " SETTINGS max_memory_usage = 1000000000, max_execution_time = 5" + format);
        if (answer.statusCode() != 200) {
            refusedByClickHouse.merge(
                    answer.body().replaceAll("(?s).*\\(([A-Z][A-Z_0-9]{4,})\\).*", "$1"), 1, Integer::sum);
            return false;
        }
        compared++;
        // The name that a server gives to UTC comes from its machine.
        List<String> theirs = List.of(answer.body().replace("Etc/UTC", "UTC").split("\n", -1));
        IntStream.range(1, Math.min(ours.size(), theirs.size()))
                .filter(line -> !ours.get(line).equals(theirs.get(line))
                        && !(ours.get(1).contains("Float") && areClose(ours.get(line), theirs.get(line))))
                .findFirst()
                .ifPresent(line -> differences.add("%s at %s: ClickHouse %s, Penstock %s"
                        .formatted(
                                expression,
                                line == 1 ? "type" : filter.equals("1") ? "id = " + (line - 2) : filter,
                                shortened(theirs.get(line)),
                                shortened(ours.get(line)))));
        return ours.equals(theirs) && filter.equals("1") && ours.stream().allMatch(line -> line.length() < 200);
    }

    private static boolean areClose(String ours, String theirs) {
        try {
            double expected = Double.parseDouble(theirs);
            return Math.abs(Double.parseDouble(ours) - expected) <= FLOAT_TOLERANCE * Math.abs(expected);
        } catch (NumberFormatException e) {
            return false;
        }
    }

    private static String shortened(String text) {
        return text.substring(0, Math.min(120, text.length())).replaceAll("[^ -~]", "?");
    }

    private HttpResponse<String> ask(String statement) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(System.getProperty("clickhouse.url")))
                .version(HttpClient.Version.HTTP_1_1)
                .timeout(Duration.ofMinutes(1))
                .POST(HttpRequest.BodyPublishers.ofString(statement))
                .build();
        return http.send(request, HttpResponse.BodyHandlers.ofString(ISO_8859_1));
    }
}

package dev.penstock.benchmarks.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import com.google.common.primitives.Doubles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Tables and the queries that a dashboard asks of them, from a file in {@code suites}. An empty line separates its statements, and
 * comments above a statement mark it. {@code -- batches: N} runs the statement N times, with {@code {batch}} counting from 0.
 * {@code -- query: NAME} makes it a timed query, and {@code -- tolerance: X} is the share by which its numbers may differ.
 */
public record Suite(List<String> setup, List<Suite.Query> queries) {
    private static final double FLOAT_SUM_TOLERANCE = 1e-9;

    public record Query(String name, String sql, double tolerance) {
        /** Whether two answers in TabSeparated are the same, within the tolerance. */
        public boolean agree(String ours, String theirs) {
            Splitter cells = Splitter.onPattern("[\\t\\n,\\[\\]]");
            List<String> own = cells.splitToList(ours);
            List<String> other = cells.splitToList(theirs);
            return own.size() == other.size()
                    && IntStream.range(0, own.size()).allMatch(i -> agreeInCell(own.get(i), other.get(i)));
        }

        private boolean agreeInCell(String ours, String theirs) {
            Double own = Doubles.tryParse(ours);
            Double other = Doubles.tryParse(theirs);
            return ours.equals(theirs)
                    || (own != null && other != null && Math.abs(own - other) <= tolerance * Math.abs(other));
        }
    }

    public static Suite named(String name) throws IOException {
        String text =
                Resources.toString(Resources.getResource("dev/penstock/benchmarks/suites/" + name + ".sql"), UTF_8);
        List<String> setup = new ArrayList<>();
        List<Query> queries = new ArrayList<>();
        for (String paragraph : Splitter.on("\n\n").split(text)) {
            String sql = paragraph.replaceAll("(?m)^--.*\n?", "").strip();
            Optional<String> title = mark(paragraph, "query");
            if (title.isPresent()) {
                queries.add(new Query(
                        title.get(),
                        sql,
                        mark(paragraph, "tolerance").map(Double::valueOf).orElse(FLOAT_SUM_TOLERANCE)));
            } else if (!sql.isEmpty()) {
                IntStream.range(
                                0,
                                mark(paragraph, "batches").map(Integer::valueOf).orElse(1))
                        .forEach(batch -> setup.add(sql.replace("{batch}", Integer.toString(batch))));
            }
        }
        return new Suite(setup, queries);
    }

    private static Optional<String> mark(String paragraph, String key) {
        return Pattern.compile("(?m)^-- " + key + ": (.*)")
                .matcher(paragraph)
                .results()
                .map(match -> match.group(1))
                .findFirst();
    }
}

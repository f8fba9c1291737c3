package dev.penstock.benchmarks;

import com.google.common.base.Splitter;
import com.google.common.io.Closer;
import dev.penstock.benchmarks.rig.Endpoint;
import dev.penstock.benchmarks.rig.Server;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "functions",
        description = "Times every function and aggregate beside ClickHouse, and lists the slowest first.")
final class Functions extends Scenario {
    /** Added to both times, so that a millisecond of noise in a quick call does not make a large ratio. */
    private static final double ALLOWANCE_MILLIS = 10;

    private record Timing(String call, double ours, double theirs) {
        double ratio() {
            return (ours + ALLOWANCE_MILLIS) / (theirs + ALLOWANCE_MILLIS);
        }
    }

    @Parameters(arity = "0..1", paramLabel = "PATTERN", description = "Matches whole names of functions. Default: all")
    private Pattern names = Pattern.compile(".*");

    @Option(names = "--rows", description = "Default: ${DEFAULT-VALUE}")
    private long rows = 1_000_000;

    @Option(names = "--runs", description = "The quickest counts. Default: ${DEFAULT-VALUE}")
    private int runs = 3;

    @Option(
            names = "--repeat-above",
            paramLabel = "RATIO",
            description = "Runs a call again only while its ratio is higher")
    private double repeatsAbove;

    @Option(
            names = "--used-in",
            paramLabel = "PATH",
            description =
                    "Times only the operators, and the functions that this file or directory calls. May be repeated")
    private List<Path> sources = new ArrayList<>();

    @Option(names = "--penstock-url", description = "Uses a Penstock that runs already")
    private @Nullable URI penstockUrl;

    @Option(names = "--clickhouse-url", description = "Uses a ClickHouse that runs already")
    private @Nullable URI clickHouseUrl;

    @Option(names = "--database", description = "Is made for the rows, and dropped. Default: ${DEFAULT-VALUE}")
    private String database = "function_benchmark";

    @Option(names = "--keep", description = "Leaves the database, and uses the rows that an earlier run left")
    private boolean keeps;

    @Override
    void run() throws Exception {
        FunctionCalls calls = new FunctionCalls();
        try (Closer closer = Closer.create()) {
            Endpoint penstock =
                    penstockUrl == null ? closing(rig.penstock(), closer) : new Endpoint("Penstock", penstockUrl);
            Endpoint clickHouse = clickHouseUrl == null
                    ? closing(rig.clickHouse(), closer)
                    : new Endpoint("ClickHouse", clickHouseUrl);
            List<Endpoint> both = List.of(penstock, clickHouse);
            for (Endpoint server : both) {
                load(server, calls);
            }
            compare(penstock, clickHouse, calls);
            if (!keeps) {
                for (Endpoint server : both) {
                    server.run("DROP DATABASE " + database);
                }
            }
        }
    }

    private static Endpoint closing(Server server, Closer closer) {
        closer.register(server::close);
        return server;
    }

    private void load(Endpoint server, FunctionCalls calls) throws IOException, InterruptedException {
        // Without --keep, a database of that name is an error: it is not ours to drop.
        server.run("CREATE DATABASE " + (keeps ? "IF NOT EXISTS " : "") + database);
        if (server.count("EXISTS TABLE " + database + ".data") == 1) {
            return;
        }
        for (String statement : calls.setUp(database, rows)) {
            server.run(statement);
        }
    }

    private void compare(Endpoint penstock, Endpoint clickHouse, FunctionCalls calls)
            throws IOException, InterruptedException {
        List<Timing> timings = new ArrayList<>();
        List<String> untimed = new ArrayList<>();
        Predicate<String> isUsed = sources.isEmpty() ? name -> true : UsedFunctions.in(sources, penstock)::contains;
        for (String line : penstock.run("SELECT name, is_aggregate, syntax FROM system.functions WHERE alias_to = ''")
                .lines()
                .toList()) {
            List<String> fields = Splitter.on('\t').splitToList(line);
            if (!names.matcher(fields.get(0)).matches() || !isUsed.test(fields.get(0))) {
                continue;
            }
            List<String> ofFunction = calls.of(fields.get(0), fields.get(2), database);
            if (ofFunction.isEmpty()) {
                untimed.add(fields.get(0) + ": functions.txt has no arguments for it");
            }
            for (String call : ofFunction) {
                try {
                    String query = query(penstock, call, fields.get(1).equals("1"));
                    timings.add(time(call, query, penstock, clickHouse));
                } catch (IOException e) {
                    untimed.add(call + ": "
                            + String.valueOf(e.getMessage())
                                    .replaceFirst(" failed on .*\n", ": ")
                                    .lines()
                                    .findFirst()
                                    .orElse(""));
                }
            }
        }
        System.out.printf("%7s%13s%15s  call%n", "ratio", "Penstock ms", "ClickHouse ms");
        timings.stream()
                .sorted(Comparator.comparingDouble(Timing::ratio).reversed())
                .forEach(timing -> System.out.printf(
                        "%7.2f%13.1f%15.1f  %s%n", timing.ratio(), timing.ours(), timing.theirs(), timing.call()));
        System.out.printf("%n%d calls were timed, and %d were not%n", timings.size(), untimed.size());
        untimed.forEach(System.out::println);
    }

    /** A query that needs the call's value for every row, and does little else. */
    private String query(Endpoint penstock, String call, boolean isAggregate) throws IOException, InterruptedException {
        String from = " FROM " + database + ".data";
        if (isAggregate) {
            return "SELECT " + call + from + " GROUP BY bucket FORMAT Null";
        }
        String type = penstock.run("SELECT toTypeName(" + call + ")" + from + " LIMIT 1");
        if (type.startsWith("Array") || type.startsWith("Map")) {
            return "SELECT max(length(" + call + "))" + from;
        }
        if (type.startsWith("AggregateFunction")) {
            return "SELECT max(finalizeAggregation(" + call + "))" + from;
        }
        return "SELECT max(" + (type.startsWith("Tuple") ? "tupleElement(" + call + ", 1)" : call) + ")" + from;
    }

    private Timing time(String call, String query, Endpoint penstock, Endpoint clickHouse)
            throws IOException, InterruptedException {
        Timing least = new Timing(call, penstock.millis(query, 1), clickHouse.millis(query, 1));
        for (int run = 1; run < runs && least.ratio() > repeatsAbove; run++) {
            least = new Timing(
                    call,
                    Math.min(least.ours(), penstock.millis(query, 1)),
                    Math.min(least.theirs(), clickHouse.millis(query, 1)));
        }
        return least;
    }
}

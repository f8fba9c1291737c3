package dev.penstock.benchmarks;

import com.google.common.base.Splitter;
import com.google.common.io.Closer;
import dev.penstock.benchmarks.rig.Endpoint;
import dev.penstock.benchmarks.rig.Server;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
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
        server.run(
                "CREATE TABLE %s.source ENGINE = MergeTree ORDER BY id AS SELECT number AS id, toString(number) AS name, toUInt8(number %% 100) AS size FROM numbers(300000)"
                        .formatted(database));
        server.run(
                "CREATE DICTIONARY %s.names (id UInt64, name String, size UInt8) PRIMARY KEY id SOURCE(CLICKHOUSE(DB '%<s' TABLE 'source')) LAYOUT(HASHED()) LIFETIME(0)"
                        .formatted(database));
        server.run("CREATE TABLE " + database + ".data ENGINE = MergeTree ORDER BY tuple() AS " + calls.rows(rows));
    }

    private void compare(Endpoint penstock, Endpoint clickHouse, FunctionCalls calls)
            throws IOException, InterruptedException {
        List<Timing> timings = new ArrayList<>();
        List<String> untimed = new ArrayList<>();
        for (String line : penstock.run("SELECT name, is_aggregate, syntax FROM system.functions WHERE alias_to = ''")
                .lines()
                .toList()) {
            List<String> fields = Splitter.on('\t').splitToList(line);
            if (!names.matcher(fields.get(0)).matches()) {
                continue;
            }
            List<String> ofFunction = calls.of(fields.get(0), fields.get(2));
            if (ofFunction.isEmpty()) {
                untimed.add(fields.get(0) + ": functions.txt has no arguments for it");
            }
            for (String call : ofFunction) {
                try {
                    String query = query(
                            penstock,
                            call.replace("'names'", "'" + database + ".names'"),
                            fields.get(1).equals("1"));
                    timings.add(new Timing(call, leastMillis(penstock, query), leastMillis(clickHouse, query)));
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
        return "SELECT max(" + (type.startsWith("Tuple") ? "tupleElement(" + call + ", 1)" : call) + ")" + from;
    }

    private double leastMillis(Endpoint server, String query) throws IOException, InterruptedException {
        double least = Double.MAX_VALUE;
        for (int run = 0; run < runs; run++) {
            least = Math.min(least, server.millis(query, 1));
        }
        return least;
    }
}

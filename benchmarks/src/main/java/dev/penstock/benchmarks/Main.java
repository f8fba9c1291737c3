package dev.penstock.benchmarks;

import java.io.IOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "benchmarks/run",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        subcommands = {
            Race.class,
            Queries.class,
            Freshness.class,
            Scale.class,
            Rebuild.class,
            ObjectStorageCosts.class,
            Commits.class,
            Soak.class,
            Idle.class,
            Lookups.class,
            Pressure.class,
            Streaming.class,
            Functions.class
        })
public final class Main {
    private Main() {}

    @Command(name = "micro", description = "Runs the JMH benchmarks of the decoders and the sort.")
    void micro(
            @Parameters(arity = "0..1", defaultValue = ".", description = "A pattern for their names") String pattern)
            throws IOException {
        org.openjdk.jmh.Main.main(new String[] {pattern});
    }

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Main()).execute(arguments));
    }
}

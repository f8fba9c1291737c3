package dev.penstock.server.cli;

import dev.penstock.server.demo.WarmUpRun;
import java.io.IOException;
import picocli.CommandLine.Command;

/** Runs a sample workload, so that the launcher can save the classes that it loads in a class-data archive. */
@Command(
        name = "warm-up",
        description =
                "Prepares an unpacked archive for this Java, so that later starts are quicker. It touches no data.")
final class WarmUpCommand extends Subcommand {
    @Override
    void run(StandardStreams streams) throws IOException {
        WarmUpRun.run();
    }
}

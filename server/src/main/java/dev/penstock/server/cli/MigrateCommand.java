package dev.penstock.server.cli;

import dev.penstock.server.PenstockServer;
import java.io.IOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
        name = "migrate",
        description = "Moves the store of a lone node, which must be stopped, into an empty root of ZooKeeper."
                + " Its tables and positions stay as they are.")
final class MigrateCommand extends Subcommand {
    @CommandLine.Mixin
    private final NodeOptions node = new NodeOptions();

    @Override
    void run(StandardStreams streams) throws IOException {
        PenstockServer.migrate(node.config());
        streams.text().println("The store has moved. Start the node with the same options: penstock server ...");
    }
}

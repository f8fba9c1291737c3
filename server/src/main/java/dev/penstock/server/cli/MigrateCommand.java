package dev.penstock.server.cli;

import dev.penstock.server.PenstockServer;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
        name = "migrate",
        description = "Moves the store of a lone node, which must be stopped, into an empty root of ZooKeeper."
                + " Its tables and positions stay as they are.")
final class MigrateCommand implements Callable<Integer> {
    private final StandardStreams streams;

    @CommandLine.Mixin
    private final NodeOptions node = new NodeOptions();

    MigrateCommand(StandardStreams streams) {
        this.streams = streams;
    }

    @Override
    public Integer call() throws IOException {
        PenstockServer.migrate(node.config());
        streams.text().println("The store has moved. Start the node with the same options: penstock server ...");
        return CommandLine.ExitCode.OK;
    }
}

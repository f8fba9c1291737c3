package dev.penstock.server.cli;

import dev.penstock.server.peer.ClusterSecret;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
        name = "change-secret",
        description = "Gives a stopped cluster the secret in " + ClusterSecret.VARIABLE + ", in place of the one in "
                + ClusterSecret.OLD_VARIABLE + " or of none. Its passwords and all else stay.")
final class ChangeSecretCommand implements Callable<Integer> {
    private final StandardStreams streams;

    @CommandLine.Mixin
    private final NodeOptions node = new NodeOptions();

    ChangeSecretCommand(StandardStreams streams) {
        this.streams = streams;
    }

    @Override
    public Integer call() throws IOException {
        node.config().cluster().changeSecretFrom(ClusterSecret.fromEnvironment(ClusterSecret.OLD_VARIABLE));
        streams.text().println("The cluster has its new secret. Start every node with that " + ClusterSecret.VARIABLE);
        return CommandLine.ExitCode.OK;
    }
}

package dev.penstock.server.cli;

import dev.penstock.server.peer.ClusterSecret;
import java.io.IOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
        name = "change-secret",
        description = "Gives a stopped cluster the secret in " + ClusterSecret.VARIABLE + ", in place of the one in "
                + ClusterSecret.OLD_VARIABLE + " or of none. Its passwords and all else stay.")
final class ChangeSecretCommand extends Subcommand {
    @CommandLine.Mixin
    private final NodeOptions node = new NodeOptions();

    @Override
    void run(StandardStreams streams) throws IOException {
        node.config().cluster().changeSecretFrom(ClusterSecret.fromEnvironment(ClusterSecret.OLD_VARIABLE));
        streams.text().println("The cluster has its new secret. Start every node with that " + ClusterSecret.VARIABLE);
    }
}

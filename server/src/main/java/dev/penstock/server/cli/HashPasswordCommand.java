package dev.penstock.server.cli;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.spi.PasswordHash;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
        name = "hash-password",
        description =
                "Prints a password_hash for the config. It asks for the password, or reads it from standard input.")
final class HashPasswordCommand extends Subcommand {
    @Override
    void run(StandardStreams streams) throws IOException {
        String password = PasswordPrompt.canAsk(streams) ? askTwice(streams) : PasswordPrompt.read(streams.input());
        if (password.isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "The password is empty. Give it at the prompt, or on standard input");
        }
        streams.text().println(PasswordHash.create(password));
    }

    private static String askTwice(StandardStreams streams) throws IOException {
        String password = PasswordPrompt.ask("Password: ", streams);
        if (!password.equals(PasswordPrompt.ask("Again: ", streams))) {
            throw new PenstockException(BAD_ARGUMENTS, "The two passwords differ");
        }
        return password;
    }
}

package dev.penstock.server.cli;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.terminal.spi.SystemStream;

/**
 * Reads a password from a prompt or a pipe. A password is never an argument, because other users of the machine can see
 * arguments.
 */
final class PasswordPrompt {
    private static final int LONGEST_BYTES = 1024;

    private PasswordPrompt() {}

    static boolean canAsk(StandardStreams streams) {
        return streams.isTerminal().test(SystemStream.Input)
                && streams.isTerminal().test(SystemStream.Error);
    }

    /**
     * Prompts on standard error, so that the output can be redirected. No line editor is used, so every key is taken
     * literally.
     */
    static String ask(String prompt, StandardStreams streams) throws IOException {
        // Closing turns the echo on again, and so does the JVM's own end at Ctrl-C.
        try (Terminal terminal = TerminalBuilder.builder()
                .system(true)
                .systemOutput(TerminalBuilder.SystemOutput.SysErr)
                .nativeSignals(false)
                .graphemeCluster(false)
                .build()) {
            terminal.echo(false);
            streams.errors().print(prompt);
            streams.errors().flush();
            ByteArrayOutputStream line = new ByteArrayOutputStream();
            for (int next = streams.input().read();
                    next >= 0 && next != '\n';
                    next = streams.input().read()) {
                line.write(next);
            }
            streams.errors().println();
            return read(new ByteArrayInputStream(line.toByteArray()));
        }
    }

    /** The whole input, less one line end. */
    static String read(InputStream input) throws IOException {
        String password =
                new String(input.readNBytes(LONGEST_BYTES + "\r\n.".length()), UTF_8).replaceFirst("\r?\n\\z", "");
        if (password.getBytes(UTF_8).length > LONGEST_BYTES
                || password.chars().anyMatch(c -> c == '\n' || c == 0xFFFD)) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "A password is one line of up to " + LONGEST_BYTES + " bytes of UTF-8");
        }
        return password;
    }
}

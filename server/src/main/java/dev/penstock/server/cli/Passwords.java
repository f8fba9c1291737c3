package dev.penstock.server.cli;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.error.PenstockException;
import java.io.IOException;
import java.io.InputStream;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.terminal.spi.SystemStream;

/** Takes a password from a person or a pipe. It is never an argument, which other users of the machine could see. */
final class Passwords {
    private static final int LONGEST_BYTES = 1024;

    private Passwords() {}

    static boolean canAsk(StandardStreams streams) {
        return streams.attended().test(SystemStream.Input) && streams.attended().test(SystemStream.Error);
    }

    /** The prompt goes to standard error, so the output can be redirected. */
    static String ask(String prompt) throws IOException {
        try (Terminal terminal = TerminalBuilder.builder()
                .system(true)
                .systemOutput(TerminalBuilder.SystemOutput.SysErr)
                .encoding(UTF_8)
                .graphemeCluster(false)
                .build()) {
            return LineReaderBuilder.builder()
                    .terminal(terminal)
                    .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                    .build()
                    .readLine(prompt, '\0');
        } catch (UserInterruptException | EndOfFileException e) {
            throw new PenstockException(BAD_ARGUMENTS, "No password was given", e);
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

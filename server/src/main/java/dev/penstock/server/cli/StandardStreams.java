package dev.penstock.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Optional;
import java.util.function.Predicate;
import org.jline.terminal.spi.SystemStream;
import org.jline.terminal.spi.TerminalProvider;

/**
 * What a command reads and writes.
 *
 * @param inputBytes the size of the input where that is a file, and else 0
 * @param output carries only what was asked for, and fails when its reader has gone
 * @param errors carries errors and remarks
 * @param isTerminal whether a stream is a terminal
 */
public record StandardStreams(
        InputStream input,
        long inputBytes,
        OutputStream output,
        PrintStream errors,
        Predicate<SystemStream> isTerminal) {
    static StandardStreams ofProcess() {
        File input = new File("/dev/stdin");
        return new StandardStreams(
                System.in,
                input.isFile() ? input.length() : 0,
                new FileOutputStream(FileDescriptor.out),
                new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
                StandardStreams::detectTerminal);
    }

    /** Whether a person is at both the input and the output. */
    boolean isInteractive() {
        return isTerminal.test(SystemStream.Input) && isTerminal.test(SystemStream.Output);
    }

    PrintStream text() {
        return new PrintStream(output, true, UTF_8);
    }

    private static boolean detectTerminal(SystemStream stream) {
        try {
            return TerminalProvider.load("jni").isSystemStream(stream);
        } catch (IOException | LinkageError | UnsupportedOperationException e) {
            // Without native code, only this much is known: the input and the output are both terminals, or not.
            return Optional.ofNullable(System.console()).isPresent();
        }
    }
}

package dev.penstock.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Optional;

/**
 * What a command reads and writes.
 *
 * @param output carries only what was asked for, and fails when its reader has gone
 * @param errors carries errors and remarks
 * @param terminal whether a person is at both the input and the output
 */
public record StandardStreams(InputStream input, OutputStream output, PrintStream errors, boolean terminal) {
    static StandardStreams ofProcess() {
        return new StandardStreams(
                System.in,
                new FileOutputStream(FileDescriptor.out),
                new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
                Optional.ofNullable(System.console()).isPresent());
    }

    PrintStream text() {
        return new PrintStream(output, true, UTF_8);
    }
}

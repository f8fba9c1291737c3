package dev.penstock.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;

/** A command that has run inside this JVM. */
record Run(int exitCode, String output, String errors) {
    static Run of(String... arguments) {
        return withInput(InputStream.nullInputStream(), arguments);
    }

    static Run withInput(InputStream input, String... arguments) {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int exitCode = Main.run(
                new StandardStreams(input, 0, output, new PrintStream(errors, true, UTF_8), stream -> false),
                arguments);
        return new Run(exitCode, output.toString(UTF_8), errors.toString(UTF_8));
    }
}

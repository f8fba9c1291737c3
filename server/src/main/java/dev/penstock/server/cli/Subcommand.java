package dev.penstock.server.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine;

/** A command of the program that exits with 0 unless it throws. */
abstract class Subcommand implements Callable<Integer> {
    @CommandLine.ParentCommand
    @SuppressWarnings("NullAway.Init")
    private Main program;

    abstract void run(StandardStreams streams) throws IOException, InterruptedException;

    @Override
    public final Integer call() throws IOException, InterruptedException {
        run(program.streams);
        return CommandLine.ExitCode.OK;
    }
}

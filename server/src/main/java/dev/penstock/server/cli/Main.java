package dev.penstock.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.internal.Engine;
import dev.penstock.server.client.StatementFailedException;
import dev.penstock.spi.ReleaseVersion;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The program. It exits with 0 on success, with 1 on failure, and with 2 if it was called wrongly. */
@Command(
        name = "penstock",
        description = "Pulls Kafka topics into queryable tables, exactly once.",
        scope = CommandLine.ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        sortOptions = false,
        versionProvider = Main.VersionLine.class)
public final class Main {
    final StandardStreams streams;

    private Main(StandardStreams streams) {
        this.streams = streams;
    }

    public static void main(String[] arguments) {
        if (arguments.length > 0 && arguments[0].equals("server")) {
            Engine.prepare();
        }
        System.exit(run(StandardStreams.ofProcess(), arguments));
    }

    public static int run(StandardStreams streams, String... arguments) {
        CommandLine commands = new CommandLine(new Main(streams))
                .addSubcommand(new DemoCommand(streams))
                .addSubcommand(new ServerCommand())
                .addSubcommand(new ClientCommand())
                .addSubcommand(new SandboxCommand())
                .addSubcommand(new ProduceCommand())
                .addSubcommand(new ScaffoldCommand())
                .addSubcommand(new ImportCommand())
                .addSubcommand(new MigrateCommand())
                .addSubcommand(new ChangeSecretCommand())
                .addSubcommand(new HashPasswordCommand())
                .addSubcommand(new WarmUpCommand())
                .setExpandAtFiles(false)
                .setOut(new PrintWriter(streams.output(), true, UTF_8))
                .setErr(new PrintWriter(streams.errors(), true, UTF_8))
                .setParameterExceptionHandler((error, given) -> explainUsage(error))
                .setExecutionExceptionHandler((error, command, parsed) -> explainFailure(error, command));
        if (arguments.length == 0) {
            commands.usage(commands.getErr());
            return CommandLine.ExitCode.USAGE;
        }
        return commands.execute(arguments);
    }

    private static int explainUsage(CommandLine.ParameterException error) {
        CommandLine command = error.getCommandLine();
        command.getErr().println("penstock: " + error.getMessage());
        CommandLine.UnmatchedArgumentException.printSuggestions(error, command.getErr());
        command.getErr().println("See " + command.getCommandSpec().qualifiedName() + " --help");
        return CommandLine.ExitCode.USAGE;
    }

    private static int explainFailure(Exception error, CommandLine command) {
        // Not a constant: the first logger fixes the levels, and a command may choose its own.
        LoggerFactory.getLogger(Main.class).debug("The command failed", error);
        command.getErr()
                .println(
                        error instanceof StatementFailedException
                                ? error.getMessage()
                                : "penstock: " + describe(error));
        return CommandLine.ExitCode.SOFTWARE;
    }

    /** The JDK's errors about files often hold just a path, and leave the rest to their type. */
    private static String describe(Throwable error) {
        if (error instanceof UncheckedIOException && error.getCause() instanceof FileSystemException cause) {
            return describe(cause);
        }
        if (error instanceof NoSuchFileException file) {
            return file.getFile() + " does not exist";
        }
        if (error instanceof AccessDeniedException file) {
            return "No permission to use " + file.getFile();
        }
        if (error instanceof FileAlreadyExistsException file) {
            return file.getFile() + " is a file, where a directory is needed";
        }
        if (error instanceof IOException || error instanceof PenstockException) {
            return String.valueOf(error.getMessage());
        }
        return error + ". PENSTOCK_JAVA_OPTS=-Dpenstock.log=DEBUG shows where it arose";
    }

    static final class VersionLine implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"Penstock " + ReleaseVersion.NUMBER};
        }
    }
}

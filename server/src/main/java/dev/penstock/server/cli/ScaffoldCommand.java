package dev.penstock.server.cli;

import dev.penstock.internal.Engine;
import dev.penstock.internal.ingest.topic.PipelineScaffold;
import dev.penstock.server.config.ConfigFile;
import dev.penstock.server.config.ServerConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "scaffold", description = "Samples a topic, and prints the three statements that load it into a table.")
final class ScaffoldCommand extends Subcommand {
    @CommandLine.ArgGroup(multiplicity = "1")
    private Cluster cluster = new Cluster();

    private static final class Cluster {
        @Option(names = "--broker", paramLabel = "B", description = "The broker, as host:port.")
        private String broker = "";

        @Option(
                names = "--collection",
                paramLabel = "NAME",
                description = "A named collection of the config, in place of the broker.")
        private @Nullable String collection;
    }

    @Option(
            names = "--config",
            paramLabel = "F.yaml",
            description = "The server's config, for a broker that needs TLS or SASL.")
    private @Nullable Path configFile;

    @Option(names = "--topic", required = true, paramLabel = "T", description = "It must hold some messages.")
    private String topic = "";

    @Option(
            names = "--table",
            paramLabel = "NAME",
            description = "The table for the rows. Default: named after the topic")
    private @Nullable String table;

    @Option(names = "--format", paramLabel = "F", description = "The format of the messages. Default: detected")
    private @Nullable String format;

    @Option(names = "--registry", paramLabel = "URL", description = "The schema registry, if the messages use one.")
    private @Nullable String registry;

    @Override
    void run(StandardStreams streams) throws IOException {
        ServerConfig config = configFile == null ? ServerConfig.defaults() : ConfigFile.read(configFile);
        PipelineScaffold.Request request = new PipelineScaffold.Request(
                Objects.requireNonNullElse(cluster.collection, cluster.broker),
                cluster.collection != null,
                topic,
                Optional.ofNullable(format),
                Optional.ofNullable(registry),
                Optional.ofNullable(table),
                config.kafka(),
                config.macros());
        PipelineScaffold scaffold =
                Engine.scaffold(request, config.dataDirectory().resolve("format_schemas"));
        streams.text().print(scaffold.statements());
        if (!scaffold.faults().isEmpty()) {
            streams.errors()
                    .println(
                            "%d of the %d sampled messages do not fit, and each would block its partition unless kafka_handle_error_mode is set. The first: %s"
                                    .formatted(
                                            scaffold.faults().size(),
                                            scaffold.sampledCount(),
                                            scaffold.faults().get(0)));
        }
        if (registry != null && registry.contains("@")) {
            streams.errors()
                    .println("Put the registry's credentials in place of [HIDDEN] before you run the statements");
        }
    }
}

package dev.penstock.benchmarks.rig;

import com.google.common.collect.ObjectArrays;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.penstock.sandbox.S3Sandbox;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import picocli.CommandLine.Option;

/** Starts the broker and the servers, all on loopback and with their default settings. */
public final class Rig {
    private static final String CHDB = "chdb@3.4.0";
    private static final String READY = "is ready at (\\S+) ";

    @Option(names = "--dir", description = "Keeps the topics and ClickHouse between runs. Default: ${DEFAULT-VALUE}")
    private Path directory = Path.of("benchmarks/target/data");

    @Option(names = "--penstock", description = "The command that runs Penstock. Default: ${DEFAULT-VALUE}")
    private String penstock = "./penstock";

    @Option(
            names = "--weed",
            defaultValue = "${env:PENSTOCK_LAKE}/bin/weed",
            description = "The program of SeaweedFS, for the benchmarks that use S3. Default: $$PENSTOCK_LAKE/bin/weed")
    private Path weed = Path.of("weed");

    public Broker broker() throws IOException, InterruptedException {
        Child process = start(
                "sandbox",
                Map.of(),
                penstock,
                "sandbox",
                "--kafka-port",
                "0",
                "--keeper-port",
                "0",
                "--data-dir",
                path("sandbox"));
        return new Broker(process, process.awaitOutput("Kafka\\D*(127\\.0\\.0\\.1:\\d+)\\D"));
    }

    /** With no tables. */
    public Server penstock(String... javaOptions) throws IOException, InterruptedException {
        clear("penstock");
        return penstockAgain(javaOptions);
    }

    /** With the data that the last one left. */
    public Server penstockAgain(String... javaOptions) throws IOException, InterruptedException {
        return server(javaOptions.length == 0 ? Map.of() : Map.of("PENSTOCK_JAVA_OPTS", String.join(" ", javaOptions)));
    }

    /** The only node of a new cluster, on the broker's ZooKeeper. */
    public Server clusterNode(Broker broker) throws IOException, InterruptedException {
        clear("penstock");
        String keeper = broker.keeperAddress() + "/" + UUID.randomUUID();
        return server(
                Map.of("PENSTOCK_CLUSTER_SECRET", UUID.randomUUID().toString()),
                "--keeper",
                keeper,
                "--cluster",
                "c",
                "--shard",
                "01",
                "--replica",
                "r1");
    }

    private Server server(Map<String, String> environment, String... options) throws IOException, InterruptedException {
        String[] command = {penstock, "server", "--http-port", "0", "--tcp-port", "0", "--data-dir", path("penstock")};
        Child process = start("penstock", environment, ObjectArrays.concat(command, options, String.class));
        return new Server("Penstock", process, URI.create(process.awaitOutput(READY)));
    }

    /** With an empty bucket. */
    public S3Sandbox s3() throws IOException {
        if (!Files.isExecutable(weed)) {
            throw new IOException(
                    "There is no " + weed + ". Install conda-forge's seaweedfs, and name its program with --weed");
        }
        clear("s3");
        return S3Sandbox.start(weed, directory.resolve("s3"));
    }

    public Server clickHouse() throws IOException, InterruptedException {
        if (!Files.isDirectory(directory.resolve("node_modules/chdb"))) {
            start("npm", Map.of(), "npm", "install", "--no-audit", "--no-fund", "--prefix", path("."), CHDB)
                    .awaitSuccess();
        }
        clear("clickhouse");
        Child process = start(
                "clickhouse",
                Map.of("NODE_PATH", path("node_modules")),
                "node",
                "benchmarks/clickhouse.js",
                path("clickhouse"));
        return new Server("ClickHouse", process, URI.create(process.awaitOutput(READY)));
    }

    private Child start(String name, Map<String, String> environment, String... command) throws IOException {
        return new Child(
                List.of(command),
                environment,
                Files.createDirectories(directory).resolve(name + ".log"));
    }

    private void clear(String name) throws IOException {
        if (Files.exists(directory.resolve(name))) {
            MoreFiles.deleteRecursively(directory.resolve(name), RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    private String path(String name) {
        return directory.resolve(name).toAbsolutePath().normalize().toString();
    }
}

package dev.penstock.server.testing;

import static org.awaitility.Awaitility.await;

import dev.penstock.sandbox.KeeperSandbox;
import dev.penstock.server.PenstockServer;
import dev.penstock.server.config.ClusterConfig;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.peer.ClusterSecret;
import dev.penstock.spi.QueryLimits;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Servers in this JVM, on one real ZooKeeper. A node is named {@code shard/replica}, and keeps its directory when it stops. */
public final class TestCluster implements AutoCloseable {
    public static final String SECRET = "not-for-any-log";

    private final Path directory;
    private final Map<String, PenstockServer> servers = new ConcurrentHashMap<>();
    private final int keeperPort;
    private KeeperSandbox keeper;

    public TestCluster(Path directory, String... nodes) throws IOException {
        this.directory = directory;
        this.keeper = KeeperSandbox.start(directory.resolve("keeper"), 0);
        this.keeperPort = keeper.port();
        for (String node : nodes) {
            start(node);
        }
    }

    public String keeper() {
        return "127.0.0.1:" + keeperPort;
    }

    public Path directory(String node) {
        return directory.resolve(node.replace('/', '-'));
    }

    public ServerConfig config(String node) {
        String[] names = node.split("/", -1);
        return ServerConfig.defaults()
                .withHttpPort(0)
                .withDataDirectory(directory(node))
                .withQueries(new QueryLimits(256L << 20))
                .withCluster(ClusterConfig.NONE
                        .with(new ClusterSecret(SECRET))
                        .with("keeper", keeper())
                        .with("cluster", "my_cluster")
                        .with("shard", names[0])
                        .with("replica", names[1]))
                .withBackupDirectory(directory.resolve("backups"));
    }

    public Sql start(String node) throws IOException {
        return start(node, config(node));
    }

    public Sql start(String node, ServerConfig config) throws IOException {
        servers.put(node, PenstockServer.start(config));
        return on(node);
    }

    public Sql on(String node) {
        return new Sql(servers.get(node).url());
    }

    /** Returns once the others know that it is gone. */
    public void stop(String node) {
        servers.remove(node).close();
        servers.keySet()
                .forEach(other -> await().pollInterval(Duration.ofMillis(20))
                        .until(() -> on(other)
                                .run("SELECT sum(is_active) FROM system.clusters")
                                .equals(String.valueOf(servers.size()))));
    }

    public void stopKeeper() throws IOException {
        keeper.close();
        keeper = null;
    }

    public void startKeeper() throws IOException {
        keeper = KeeperSandbox.start(directory.resolve("keeper"), keeperPort);
    }

    public List<Path> partFiles(String node) {
        return Stream.of(directory(node).resolve("parts").toFile().listFiles())
                .flatMap(table -> Stream.ofNullable(table.listFiles()).flatMap(Stream::of))
                .map(File::toPath)
                .toList();
    }

    @Override
    public void close() throws IOException {
        servers.values().parallelStream().forEach(PenstockServer::close);
        if (keeper != null) {
            keeper.close();
        }
    }
}

package dev.penstock.server.cluster;

import static java.util.stream.Collectors.joining;

import dev.penstock.server.cli.Main;
import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.Wire;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.jetty.util.IO;

/** A server process that reaches ZooKeeper, and is reached by its peers, through wires that can be cut. */
final class ReplicaProcess implements AutoCloseable {
    private final List<Wire> wires = new ArrayList<>();
    private final Service service;
    private final Sql sql;

    ReplicaProcess(Path directory, String name, List<Integer> keeperPorts) throws IOException {
        for (int port : keeperPorts) {
            wires.add(new Wire(port));
        }
        String keeper = wires.stream().map(Wire::address).collect(joining(","));
        int httpPort = Service.freePort();
        int peerPort = Service.freePort();
        wires.add(new Wire(peerPort));
        Path config = Files.writeString(Files.createDirectories(directory).resolve("server.yaml"), """
                http_port: %d
                data_dir: data
                query_memory_mb: 512
                keeper: %s
                cluster: my_cluster
                replica: %s
                peer_address: 127.0.0.1:%d
                peer_url: http://%s
                """.formatted(
                httpPort, keeper, name, peerPort, wires.get(wires.size() - 1).address()));
        service = new Service(directory, Main.class, "server", "--config", config.toString());
        sql = new Sql(URI.create("http://127.0.0.1:" + httpPort));
    }

    Sql sql() {
        return sql;
    }

    Service service() {
        return service;
    }

    void awaitReady() {
        service.process().awaitOutput("(is ready)");
    }

    void cutOff() {
        wires.forEach(Wire::cut);
    }

    void reconnect() {
        wires.forEach(Wire::mend);
    }

    @Override
    public void close() {
        service.close();
        wires.forEach(IO::close);
    }
}

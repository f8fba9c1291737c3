package dev.penstock.server.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;

/** Three ZooKeeper servers, each a process. */
final class Ensemble implements AutoCloseable {
    private final List<Integer> ports =
            Stream.generate(Service::freePort).distinct().limit(9).toList();
    private final List<Service> servers = new ArrayList<>();

    Ensemble(Path directory) throws IOException {
        String members = IntStream.range(0, 3)
                .mapToObj(i -> "server.%d=127.0.0.1:%d:%d\n".formatted(i + 1, ports.get(3 + i), ports.get(6 + i)))
                .collect(joining());
        for (int i = 0; i < 3; i++) {
            Path data = Files.createDirectories(directory.resolve("keeper" + i));
            Files.writeString(data.resolve("myid"), String.valueOf(i + 1));
            Files.writeString(data.resolve("zoo.cfg"), """
                    tickTime=1000
                    initLimit=20
                    syncLimit=5
                    dataDir=%s
                    clientPortAddress=127.0.0.1
                    clientPort=%d
                    admin.enableServer=false
                    """.formatted(data, ports.get(i)) + members);
            servers.add(new Service(
                    data, QuorumPeerMain.class, data.resolve("zoo.cfg").toString()));
        }
    }

    List<Integer> clientPorts() {
        return ports.subList(0, 3);
    }

    /** Waits until all three serve, and returns them with the leader first. */
    List<Service> awaitQuorum() {
        List<String> modes = await().atMost(Duration.ofMinutes(2))
                .until(
                        () -> clientPorts().stream().map(Ensemble::mode).toList(),
                        found -> found.contains("leader") && !found.contains(""));
        List<Service> ordered = new ArrayList<>(servers);
        Collections.rotate(ordered, -modes.indexOf("leader"));
        return ordered;
    }

    private static String mode(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(2000);
            socket.getOutputStream().write("srvr".getBytes(UTF_8));
            Matcher mode = Pattern.compile("Mode: (\\w+)")
                    .matcher(new String(socket.getInputStream().readAllBytes(), UTF_8));
            return mode.find() ? mode.group(1) : "";
        } catch (IOException e) {
            return "";
        }
    }

    @Override
    public void close() {
        servers.forEach(Service::close);
    }
}

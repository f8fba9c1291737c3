package dev.penstock.internal.meta.keeper;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.zookeeper.ZooDefs.OpCode;

/** A relay to a real ZooKeeper that hangs up on SetWatches, as ClickHouse Keeper did until late 2025. */
final class OldClickHouseKeeper implements AutoCloseable {
    private static final Set<Integer> UNKNOWN_REQUESTS = Set.of(OpCode.setWatches, OpCode.setWatches2);

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Set<Socket> clients = ConcurrentHashMap.newKeySet();

    private interface Relay {
        void run() throws IOException;
    }

    OldClickHouseKeeper(int zooKeeperPort) throws IOException {
        inBackground(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), zooKeeperPort);
                clients.add(client);
                inBackground(() -> relayRequests(client, server));
                inBackground(() -> server.getInputStream().transferTo(client.getOutputStream()));
            }
        });
    }

    String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    /** A request is its length, an id and a type. The first, which opens the session, has neither id nor type. */
    private static void relayRequests(Socket client, Socket server) throws IOException {
        try (client;
                server) {
            DataInputStream input = new DataInputStream(client.getInputStream());
            for (boolean first = true; ; first = false) {
                int length = input.readInt();
                ByteBuffer request = ByteBuffer.allocate(Integer.BYTES + length).putInt(length);
                input.readFully(request.array(), Integer.BYTES, length);
                if (!first && UNKNOWN_REQUESTS.contains(request.getInt(2 * Integer.BYTES))) {
                    return;
                }
                server.getOutputStream().write(request.array());
            }
        }
    }

    /** The sessions live on, so their clients connect again. */
    void dropConnections() {
        for (Socket client : clients) {
            try {
                client.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static void inBackground(Relay relay) {
        Thread thread = new Thread(() -> {
            try {
                relay.run();
            } catch (IOException closed) {
                // One side has hung up.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        dropConnections();
    }
}

package dev.penstock.sandbox;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import org.apache.zookeeper.server.NIOServerCnxnFactory;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;

/** A standalone ZooKeeper server. */
public final class KeeperSandbox implements Closeable {
    private static final int TICK_MILLIS = 500;
    private static final int LONGEST_SESSION_MILLIS = 120_000;
    private static final int UNLIMITED_CONNECTIONS = 0;

    private final ServerCnxnFactory connections;
    private final FileTxnSnapLog files;
    private final DirectoryLock lock;

    private KeeperSandbox(ServerCnxnFactory connections, FileTxnSnapLog files, DirectoryLock lock) {
        this.connections = connections;
        this.files = files;
        this.lock = lock;
    }

    /**
     * Returns once the server serves clients. It finds the entries that an earlier one left in the directory.
     *
     * @param port 0 takes a free one
     * @throws BindException if the port is taken
     */
    public static KeeperSandbox start(Path directory, int port) throws IOException {
        DirectoryLock lock = DirectoryLock.acquire(directory);
        ServerCnxnFactory connections = new NIOServerCnxnFactory();
        try {
            Loopback.reserve("ZooKeeper", port).close();
            FileTxnSnapLog files = new FileTxnSnapLog(directory.toFile(), directory.toFile());
            ZooKeeperServer server = new ZooKeeperServer(files, TICK_MILLIS, "");
            server.setMaxSessionTimeout(LONGEST_SESSION_MILLIS);
            connections.configure(Loopback.address(port), UNLIMITED_CONNECTIONS);
            serve(connections, server);
            return new KeeperSandbox(connections, files, lock);
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    public int port() {
        return connections.getLocalPort();
    }

    /** The connect string. */
    public String address() {
        return Loopback.HOST + ":" + port();
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            connections.shutdown();
            files.close();
        }
    }

    private static void serve(ServerCnxnFactory connections, ZooKeeperServer server) throws IOException {
        try {
            connections.startup(server);
        } catch (IOException e) {
            connections.shutdown();
            throw new IOException("ZooKeeper did not start: " + e.getMessage(), e);
        } catch (InterruptedException e) {
            connections.shutdown();
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while ZooKeeper was starting");
        }
    }
}

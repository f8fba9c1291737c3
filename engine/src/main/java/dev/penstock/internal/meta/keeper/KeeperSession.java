package dev.penstock.internal.meta.keeper;

import static dev.penstock.spi.ErrorCode.AUTHENTICATION_FAILED;
import static dev.penstock.spi.ErrorCode.KEEPER_EXCEPTION;
import static dev.penstock.spi.ErrorCode.QUERY_WAS_CANCELLED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.spi.keeper.KeeperAddress;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.ZKConfig;
import org.apache.zookeeper.data.ACL;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection to ZooKeeper that replaces its session whenever that expires. */
public final class KeeperSession implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(8);

    private static final Logger LOG = LoggerFactory.getLogger(KeeperSession.class);

    /** A call waits this far into an outage, which covers the election of a leader. Later calls fail at once. */
    private static final Duration RECONNECT_WAIT = Duration.ofSeconds(5);

    private static final Duration FIRST_PATIENCE = Duration.ofSeconds(30);
    private static final Duration CALL_DEADLINE = Duration.ofSeconds(15);
    private static final Duration PAUSE = Duration.ofMillis(500);
    private static final int CLOSE_DEADLINE_MILLIS = 500;

    /** A list of children is one reply. This is enough for 800,000 parts. */
    private static final int LARGEST_REPLY_BYTES = 64 << 20;

    interface Call<T> {
        T on(ZooKeeper client) throws KeeperException, InterruptedException;
    }

    private final KeeperAddress address;
    private final Optional<String> password;
    private final Set<String> knownDirectories = ConcurrentHashMap.newKeySet();
    private final List<Runnable> tasks = new CopyOnWriteArrayList<>();
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(task -> Threads.daemon("penstock-keeper", task));
    private ZooKeeper client;
    private int sessions;
    private boolean connected;
    private long lostNanos = System.nanoTime();
    private boolean closed;

    /** Returns once it is connected. With a password, what it creates is open only to those who have the same. */
    public static KeeperSession open(KeeperAddress address, Optional<String> password) {
        address.tls().ifPresent(tls -> KeeperTlsSetup.requireHandshake(tls, address.servers()));
        KeeperSession session = new KeeperSession(address, password);
        try {
            if (session.awaitConnection(FIRST_PATIENCE)) {
                return session;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        session.close();
        throw new PenstockException(
                KEEPER_EXCEPTION,
                "ZooKeeper at %s did not answer within %d s. Start it, or check --keeper. %s"
                        .formatted(
                                address.servers(),
                                FIRST_PATIENCE.toSeconds(),
                                address.tls().isPresent()
                                        ? "If it asks for a client's certificate, give identity under keeper_tls, with one that it trusts"
                                        : "If that port speaks TLS, give keeper_tls in the config"));
    }

    private KeeperSession(KeeperAddress address, Optional<String> password) {
        this.address = address;
        this.password = password;
        synchronized (this) {
            this.client = connect();
        }
        Threads.repeat(thread, PAUSE, this::maintain);
    }

    private ZooKeeper connect() {
        ZKClientConfig config = new ZKClientConfig();
        config.setProperty(ZKConfig.JUTE_MAXBUFFER, Integer.toString(LARGEST_REPLY_BYTES));
        config.setProperty(ZKClientConfig.ZOOKEEPER_REQUEST_TIMEOUT, Long.toString(CALL_DEADLINE.toMillis()));
        config.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, "false");
        // Older ClickHouse Keepers hang up on SetWatches. Each watcher hears of a lost connection and sets itself
        // again.
        config.setProperty(ZKClientConfig.DISABLE_AUTO_WATCH_RESET, "true");
        address.tls().ifPresent(tls -> KeeperTlsSetup.configure(tls, config));
        int session = ++sessions;
        try {
            ZooKeeper fresh = new ZooKeeper(
                    address.servers(), (int) TIMEOUT.toMillis(), event -> noteState(session, event), config);
            password.ifPresent(secret -> authenticate(fresh, secret));
            return fresh;
        } catch (IOException | IllegalArgumentException e) {
            throw failure(e);
        }
    }

    static void authenticate(ZooKeeper client, String password) {
        client.addAuthInfo("digest", ("penstock:" + password).getBytes(UTF_8));
    }

    /** The news that a session has expired can come after its successor has connected. */
    private synchronized void noteState(int session, WatchedEvent event) {
        if (session == sessions) {
            setConnected(event.getState() == Watcher.Event.KeeperState.SyncConnected);
        }
    }

    private void setConnected(boolean now) {
        if (now) {
            // A new session may land on a server that lags behind what the last one has read. Calls keep their order.
            client.sync("/", (code, path, unused) -> {}, null);
        }
        if (connected && !now && !closed) {
            lostNanos = System.nanoTime();
            LOG.warn("ZooKeeper at {} is out of reach. Reads go on, and writes wait", address);
        } else if (now && !connected) {
            LOG.info("Connected to ZooKeeper at {}", address);
        }
        if (connected != now) {
            connected = now;
            notifyAll();
            maintainSoon();
        }
    }

    private void maintain() {
        synchronized (this) {
            if (!closed && !client.getState().isAlive()) {
                setConnected(false);
                client = connect();
            }
            if (!connected) {
                return;
            }
        }
        try {
            tasks.forEach(Runnable::run);
        } catch (PenstockException e) {
            LOG.debug("The next round tries again", e);
        }
    }

    /**
     * Runs a task twice a second and after each change of state, to restore the watches and ephemeral znodes that end
     * with a session.
     */
    void maintainWith(Runnable task) {
        tasks.add(task);
    }

    /**
     * A task for {@link #maintainWith} that sets a watch whenever there is none. A watch fires once, and ends with its session.
     *
     * @param setWatch returns false to be run again in the next round
     */
    Runnable watching(Predicate<Watcher> setWatch) {
        AtomicBoolean isSet = new AtomicBoolean();
        Watcher watcher = event -> {
            isSet.set(false);
            maintainSoon();
        };
        return () -> {
            if (!isSet.getAndSet(true)) {
                boolean done = false;
                try {
                    done = setWatch.test(watcher);
                } finally {
                    isSet.compareAndSet(true, done);
                }
            }
        };
    }

    synchronized void maintainSoon() {
        if (!closed) {
            thread.execute(this::maintain);
        }
    }

    public KeeperAddress address() {
        return address;
    }

    List<ACL> access() {
        return password.isPresent() ? ZooDefs.Ids.CREATOR_ALL_ACL : ZooDefs.Ids.OPEN_ACL_UNSAFE;
    }

    synchronized Duration outage() {
        return connected ? Duration.ZERO : Duration.ofNanos(Math.max(1, System.nanoTime() - lostNanos));
    }

    /** Returns whether it is connected. */
    private synchronized boolean awaitConnection(Duration longestOutage) throws InterruptedException {
        while (!connected && !closed && outage().compareTo(longestOutage) < 0) {
            wait(Math.max(1, longestOutage.minus(outage()).toMillis()));
        }
        return connected;
    }

    synchronized ZooKeeper client() {
        try {
            if (closed || !awaitConnection(RECONNECT_WAIT)) {
                throw new PenstockException(
                        KEEPER_EXCEPTION,
                        closed
                                ? "The connection to ZooKeeper has been closed"
                                : "ZooKeeper at " + address + " is out of reach, so this node takes no writes");
            }
            return client;
        } catch (InterruptedException e) {
            throw failure(e);
        }
    }

    /** Retries the call after a lost connection, so the call must be safe to repeat. */
    <T> T call(Call<T> call) {
        for (int attempt = 1; ; attempt++) {
            try {
                return call.on(client());
            } catch (KeeperException.ConnectionLossException | KeeperException.SessionExpiredException e) {
                if (attempt == 3) {
                    throw failure(e);
                }
                Threads.sleep(Duration.ofMillis(50));
            } catch (KeeperException | InterruptedException e) {
                throw failure(e);
            }
        }
    }

    <T> T await(CompletableFuture<T> reply) throws KeeperException, InterruptedException {
        try {
            return reply.get(CALL_DEADLINE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw (KeeperException) requireNonNull(e.getCause());
        } catch (TimeoutException e) {
            throw failure(e);
        }
    }

    /** Hands the result of an asynchronous call to {@link #await}. */
    static <T> void complete(CompletableFuture<T> reply, int code, String znode, Supplier<T> value) {
        if (code == KeeperException.Code.OK.intValue()) {
            reply.complete(value.get());
        } else {
            reply.completeExceptionally(KeeperException.create(KeeperException.Code.get(code), znode));
        }
    }

    /** Sends all the requests before it waits for the first reply. */
    <T> List<T> callForEach(List<String> paths, BiFunction<ZooKeeper, String, CompletableFuture<T>> request) {
        return call(client -> {
            List<T> results = new ArrayList<>();
            for (CompletableFuture<T> reply :
                    paths.stream().map(path -> request.apply(client, path)).toList()) {
                results.add(await(reply));
            }
            return results;
        });
    }

    /** The znodes above our root are left open, since other clusters may share them. */
    void createDirectory(String path) {
        if (!path.isEmpty() && !knownDirectories.contains(path)) {
            createDirectory(path.substring(0, path.lastIndexOf('/')));
            boolean ours = path.length() >= address.root().length();
            call(client -> {
                try {
                    return client.exists(path, false) != null
                            ? path
                            : client.create(
                                    path,
                                    new byte[0],
                                    ours ? access() : ZooDefs.Ids.OPEN_ACL_UNSAFE,
                                    CreateMode.PERSISTENT);
                } catch (KeeperException.NodeExistsException e) {
                    return path;
                }
            });
            knownDirectories.add(path);
        }
    }

    PenstockException failure(Exception cause) {
        if (cause instanceof InterruptedException) {
            Thread.currentThread().interrupt();
            return new PenstockException(QUERY_WAS_CANCELLED, "Interrupted while waiting for ZooKeeper", cause);
        }
        if (cause instanceof KeeperException.NoAuthException) {
            return new PenstockException(
                    AUTHENTICATION_FAILED,
                    "ZooKeeper does not let this node use " + address
                            + ". Give it the same PENSTOCK_CLUSTER_SECRET as the others",
                    cause);
        }
        return new PenstockException(KEEPER_EXCEPTION, "ZooKeeper at " + address + ": " + cause.getMessage(), cause);
    }

    /** A server that does not answer is not waited for: the session then expires by itself. */
    @Override
    public void close() {
        ZooKeeper last;
        synchronized (this) {
            closed = true;
            connected = false;
            last = client;
            thread.shutdown();
            notifyAll();
        }
        Thread closer = Threads.daemon("penstock-keeper", () -> {
            try {
                last.close();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        closer.start();
        Uninterruptibles.joinUninterruptibly(closer, CLOSE_DEADLINE_MILLIS, TimeUnit.MILLISECONDS);
    }
}

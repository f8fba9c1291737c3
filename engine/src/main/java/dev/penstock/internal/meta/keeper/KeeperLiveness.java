package dev.penstock.internal.meta.keeper;

import static dev.penstock.spi.ErrorCode.REPLICA_IS_ALREADY_ACTIVE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.meta.store.NodeLiveness;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;

/** Tracks which nodes are alive through ZooKeeper: each live node has an ephemeral znode. */
public final class KeeperLiveness implements NodeLiveness {
    private static final Duration PAUSE = Duration.ofMillis(200);

    /** The server notices an expired session up to a tick late. */
    private static final Duration EXPIRY_MARGIN = Duration.ofSeconds(3);

    private final KeeperSession session;
    private final String directory;
    private volatile Set<String> live = Set.of();

    public KeeperLiveness(KeeperSession session) {
        this.session = session;
        this.directory = session.address().root() + "/live";
    }

    /** A dead process keeps its znode until its session expires, so this waits that long for the name. */
    @Override
    public void register(String name, String holder) {
        session.createDirectory(directory);
        if (!waitForExpiry(() -> session.call(client -> take(client, name, holder)))) {
            throw new PenstockException(
                    REPLICA_IS_ALREADY_ACTIVE,
                    "Another process is already running as " + name + ". Stop it, or give this one another --replica");
        }
        Runnable refresh = session.watching(watcher -> session.call(client -> {
            boolean taken = take(client, name, holder);
            live = Set.copyOf(client.getChildren(directory, watcher));
            return taken;
        }));
        refresh.run();
        session.maintainWith(refresh);
    }

    /**
     * Waits until no node is live, for as long as the session of a dead one can last.
     *
     * @param needless ends the wait early
     * @return the names of those that are still live
     */
    public List<String> awaitNone(BooleanSupplier needless) {
        return waitForExpiry(() -> liveNames().isEmpty() || needless.getAsBoolean()) ? List.of() : liveNames();
    }

    private List<String> liveNames() {
        return session.call(
                client -> client.exists(directory, false) == null ? List.of() : client.getChildren(directory, false));
    }

    /** Returns whether the condition came to hold within the time that a dead session can last. */
    private boolean waitForExpiry(BooleanSupplier condition) {
        Duration longest = EXPIRY_MARGIN.plusMillis(session.client().getSessionTimeout());
        long deadlineNanos = System.nanoTime() + longest.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadlineNanos > 0) {
                return false;
            }
            Threads.sleep(PAUSE);
        }
        return true;
    }

    private boolean take(ZooKeeper client, String name, String holder) throws KeeperException, InterruptedException {
        String path = directory + "/" + name;
        List<Op> request = new ArrayList<>();
        try {
            if (client.exists(path, false) != null) {
                Stat stat = new Stat();
                boolean ours = new String(client.getData(path, false, stat), UTF_8).equals(holder);
                if (!ours || stat.getEphemeralOwner() == client.getSessionId()) {
                    return ours;
                }
                request.add(Op.delete(path, stat.getVersion()));
            }
            request.add(Op.create(path, holder.getBytes(UTF_8), session.access(), CreateMode.EPHEMERAL));
            client.multi(request);
            return true;
        } catch (KeeperException.NodeExistsException | KeeperException.NoNodeException e) {
            return false;
        }
    }

    @Override
    public boolean isLive(String name) {
        return live.contains(name);
    }

    @Override
    public Duration storeOutage() {
        return session.outage();
    }
}

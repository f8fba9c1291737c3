package dev.penstock.internal.meta.keeper;

import static dev.penstock.spi.ErrorCode.TOO_MANY_PARTS;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import dev.penstock.PenstockException;
import dev.penstock.internal.meta.store.CommitOutcome;
import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.meta.store.StoreEntry;
import dev.penstock.internal.meta.store.StoreOperation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.zookeeper.AsyncCallback;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;

/**
 * Entries as znodes, two levels below the root: {@code /parts/a/b} is {@code parts/:a:b}, and {@code /head} is
 * {@code head/:}. So no znode but an entry's own ever has to be created or deleted with it.
 */
public final class KeeperStore implements MetaStore {
    /** ZooKeeper hangs up on a request of more than 1 MiB. */
    public static final int LARGEST_COMMIT_BYTES = 1_000_000;

    private static final int OPERATION_OVERHEAD_BYTES = 48;
    private static final int READS_IN_FLIGHT = 500;

    private final KeeperSession session;

    public KeeperStore(KeeperSession session) {
        this.session = session;
    }

    @Override
    public Optional<StoreEntry> read(String path) {
        return session.call(client -> session.await(ask(client, path)));
    }

    private CompletableFuture<Optional<StoreEntry>> ask(ZooKeeper client, String path) {
        CompletableFuture<Optional<StoreEntry>> reply = new CompletableFuture<>();
        AsyncCallback.DataCallback callback = (code, znode, unused, data, stat) -> {
            switch (KeeperException.Code.get(code)) {
                case OK ->
                    reply.complete(Optional.of(
                            new StoreEntry(path, new String(data, UTF_8), Integer.toUnsignedLong(stat.getVersion()))));
                case NONODE -> reply.complete(Optional.empty());
                default -> reply.completeExceptionally(KeeperException.create(KeeperException.Code.get(code), znode));
            }
        };
        client.getData(znode(path), false, callback, null);
        return reply;
    }

    @Override
    public List<StoreEntry> list(String path) {
        List<String> names = session.call(client -> {
            try {
                return client.getChildren(directory(path), false);
            } catch (KeeperException.NoNodeException e) {
                return List.of();
            }
        });
        List<String> paths = names.stream()
                .filter(name -> name.length() > 1)
                .map(name -> top(path) + name.replace(':', '/'))
                .filter(each -> each.startsWith(path + "/"))
                .toList();
        return Lists.partition(paths, READS_IN_FLIGHT).stream()
                .flatMap(some -> session.call(client -> readAll(client, some)).stream())
                .toList();
    }

    private List<StoreEntry> readAll(ZooKeeper client, List<String> paths)
            throws KeeperException, InterruptedException {
        List<StoreEntry> entries = new ArrayList<>();
        for (CompletableFuture<Optional<StoreEntry>> reply :
                paths.stream().map(path -> ask(client, path)).toList()) {
            session.await(reply).ifPresent(entries::add);
        }
        return entries;
    }

    @Override
    public void catchUp() {
        session.call(client -> {
            CompletableFuture<Boolean> reply = new CompletableFuture<>();
            AsyncCallback.VoidCallback callback = (code, znode, unused) -> {
                if (KeeperException.Code.get(code) == KeeperException.Code.OK) {
                    reply.complete(true);
                } else {
                    reply.completeExceptionally(KeeperException.create(KeeperException.Code.get(code), znode));
                }
            };
            client.sync("/", callback, null);
            return session.await(reply);
        });
    }

    /** A watch fires once, and ends with its session, so it is set again before the listener hears of either. */
    @Override
    public void watch(String path, Runnable listener) {
        AtomicBoolean isSet = new AtomicBoolean();
        Watcher watcher = event -> {
            isSet.set(false);
            session.maintainSoon();
        };
        session.maintainWith(() -> {
            if (!isSet.getAndSet(true)) {
                try {
                    session.call(client -> client.exists(znode(path), watcher) != null);
                } catch (PenstockException e) {
                    isSet.set(false);
                    throw e;
                }
                listener.run();
            }
        });
        session.maintainSoon();
    }

    @Override
    public boolean fits(List<StoreOperation> operations) {
        return requestBytes(operations) <= LARGEST_COMMIT_BYTES;
    }

    @Override
    public CommitOutcome commit(List<StoreOperation> operations) {
        if (!fits(operations)) {
            throw new PenstockException(
                    TOO_MANY_PARTS,
                    "The change needs %d bytes in ZooKeeper, where a transaction holds %d. Nothing was changed"
                            .formatted(requestBytes(operations), LARGEST_COMMIT_BYTES));
        }
        List<Op> request = new ArrayList<>();
        List<String> paths = new ArrayList<>();
        for (StoreOperation operation : operations) {
            session.createDirectory(directory(operation.path()));
            for (Op op : translate(operation)) {
                request.add(op);
                paths.add(operation.path());
            }
        }
        ZooKeeper client = session.client();
        try {
            client.multi(request);
            return new CommitOutcome.Applied();
        } catch (KeeperException.BadVersionException
                | KeeperException.NoNodeException
                | KeeperException.NodeExistsException e) {
            List<OpResult> results = e.getResults();
            int failed = 0;
            while (((OpResult.ErrorResult) results.get(failed)).getErr() == KeeperException.Code.OK.intValue()) {
                failed++;
            }
            return new CommitOutcome.Rejected(paths.get(failed));
        } catch (KeeperException | InterruptedException e) {
            return new CommitOutcome.InDoubt(session.failure(e));
        }
    }

    /** ZooKeeper can check that a znode is absent only by creating it. */
    private List<Op> translate(StoreOperation operation) {
        String znode = znode(operation.path());
        byte[] value = value(operation);
        if (operation.expectedVersion() == StoreOperation.ABSENT) {
            Op create = Op.create(znode, value, session.access(), CreateMode.PERSISTENT);
            return operation instanceof StoreOperation.Put ? List.of(create) : List.of(create, Op.delete(znode, 0));
        }
        int version = (int) operation.expectedVersion();
        if (operation instanceof StoreOperation.Put) {
            return List.of(Op.setData(znode, value, version));
        }
        return List.of(
                operation instanceof StoreOperation.Delete ? Op.delete(znode, version) : Op.check(znode, version));
    }

    private long requestBytes(List<StoreOperation> operations) {
        return operations.stream()
                .flatMap(operation -> Stream.concat(
                        Stream.of(value(operation).length),
                        translate(operation).stream().map(op -> op.getPath().length() + OPERATION_OVERHEAD_BYTES)))
                .mapToLong(size -> size)
                .sum();
    }

    private static byte[] value(StoreOperation operation) {
        return operation instanceof StoreOperation.Put put ? put.value().getBytes(UTF_8) : new byte[0];
    }

    private static String top(String path) {
        int end = path.indexOf('/', 1);
        return end < 0 ? path : path.substring(0, end);
    }

    private String directory(String path) {
        return session.address().root() + top(path);
    }

    private String znode(String path) {
        String rest = path.substring(top(path).length());
        return directory(path) + "/" + (rest.isEmpty() ? ":" : rest.replace('/', ':'));
    }

    @Override
    public void close() {
        session.close();
    }
}

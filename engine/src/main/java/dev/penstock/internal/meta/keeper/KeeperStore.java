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
import java.util.stream.Stream;
import org.apache.zookeeper.AsyncCallback;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;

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
            if (code == KeeperException.Code.NONODE.intValue()) {
                reply.complete(Optional.empty());
            } else {
                KeeperSession.complete(reply, code, znode, () -> Optional.of(entry(path, data, stat)));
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
                .flatMap(some -> session.callForEach(some, this::ask).stream())
                .flatMap(Optional::stream)
                .toList();
    }

    private static StoreEntry entry(String path, byte[] data, Stat stat) {
        return new StoreEntry(path, new String(data, UTF_8), Integer.toUnsignedLong(stat.getVersion()));
    }

    @Override
    public void catchUp() {
        session.call(client -> {
            CompletableFuture<Boolean> reply = new CompletableFuture<>();
            client.sync("/", (code, znode, unused) -> KeeperSession.complete(reply, code, znode, () -> true), null);
            return session.await(reply);
        });
    }

    /** The watch is set again before the listener hears that it has fired, or has ended with its session. */
    @Override
    public void watch(String path, Runnable listener) {
        session.maintainWith(session.watching(watcher -> {
            session.call(client -> client.exists(znode(path), watcher) != null);
            listener.run();
            return true;
        }));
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

package dev.penstock.internal.meta.keeper;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.AsyncCallback;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;

/** Hands a cluster's znodes over from one password to another. */
public final class KeeperAcls {
    private static final int WRITES_IN_FLIGHT = 500;
    private static final int ANY_VERSION = -1;

    private final KeeperSession session;

    public KeeperAcls(KeeperSession session) {
        this.session = session;
    }

    /** Until the session expires, it can also use the znodes of this password. */
    public void addPassword(String password) {
        KeeperSession.authenticate(session.client(), password);
    }

    /** Afterwards each of the cluster's znodes is open to the session's passwords, and to no others. */
    public void grantAll() {
        String root = session.address().root();
        for (String name : session.call(client -> client.getChildren(root, false))) {
            String directory = root + "/" + name;
            ownEntries(directory).ifPresent(entries -> {
                Lists.partition(entries, WRITES_IN_FLIGHT)
                        .forEach(some -> grant(some.stream()
                                .map(entry -> directory + "/" + entry)
                                .toList()));
                grant(List.of(directory));
            });
        }
        grant(List.of(root));
    }

    /** Nothing for the root of another cluster, which may lie below ours. The names of our entries start with a colon. */
    private Optional<List<String>> ownEntries(String directory) {
        return session.call(client -> {
            try {
                return Optional.of(client.getChildren(directory, false))
                        .filter(names -> names.stream().allMatch(name -> name.startsWith(":")));
            } catch (KeeperException.NoAuthException anotherClusters) {
                return Optional.empty();
            }
        });
    }

    private void grant(List<String> paths) {
        session.call(client -> {
            for (CompletableFuture<String> reply :
                    paths.stream().map(path -> ask(client, path)).toList()) {
                session.await(reply);
            }
            return paths;
        });
    }

    private CompletableFuture<String> ask(ZooKeeper client, String path) {
        CompletableFuture<String> reply = new CompletableFuture<>();
        AsyncCallback.StatCallback callback = (code, znode, unused, stat) -> {
            if (KeeperException.Code.get(code) == KeeperException.Code.OK) {
                reply.complete(znode);
            } else {
                reply.completeExceptionally(KeeperException.create(KeeperException.Code.get(code), znode));
            }
        };
        client.setACL(path, session.access(), ANY_VERSION, callback, null);
        return reply;
    }
}

package dev.penstock.internal.meta.keeper;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.AsyncCallback;
import org.apache.zookeeper.KeeperException;

/** Hands a cluster's znodes over from one password to another. */
public record KeeperAcls(KeeperSession session) {
    private static final int WRITES_IN_FLIGHT = 500;
    private static final int ANY_VERSION = -1;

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
                List<String> paths = Lists.transform(entries, entry -> directory + "/" + entry);
                Lists.partition(paths, WRITES_IN_FLIGHT).forEach(this::grant);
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
        session.callForEach(paths, (client, path) -> {
            CompletableFuture<String> reply = new CompletableFuture<>();
            AsyncCallback.StatCallback callback =
                    (code, znode, unused, stat) -> KeeperSession.complete(reply, code, znode, () -> znode);
            client.setACL(path, session.access(), ANY_VERSION, callback, null);
            return reply;
        });
    }
}

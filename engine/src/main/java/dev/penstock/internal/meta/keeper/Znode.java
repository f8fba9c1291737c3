package dev.penstock.internal.meta.keeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;

/** A znode with its raw data, for inspecting what a cluster keeps in ZooKeeper. */
public record Znode(
        String parent,
        String name,
        String value,
        int version,
        int childCount,
        long owner,
        Instant created,
        Instant modified) {
    /** The cluster's root and all below it, with the znodes on the way there. Nobody else's are read. */
    public static List<Znode> all(KeeperSession session) {
        return session.call(client -> {
            List<Znode> found = new ArrayList<>();
            String root = session.address().root();
            for (int end = root.indexOf('/', 1); end > 0; end = root.indexOf('/', end + 1)) {
                add(client, root.substring(0, end), false, found);
            }
            add(client, root, true, found);
            return found;
        });
    }

    private static void add(ZooKeeper client, String path, boolean ours, List<Znode> found)
            throws KeeperException, InterruptedException {
        Stat stat = new Stat();
        try {
            byte[] data = client.getData(path, false, stat);
            int slash = path.lastIndexOf('/');
            found.add(new Znode(
                    slash == 0 ? "/" : path.substring(0, slash),
                    path.substring(slash + 1),
                    data == null || !ours ? "" : new String(data, UTF_8),
                    stat.getVersion(),
                    stat.getNumChildren(),
                    stat.getEphemeralOwner(),
                    Instant.ofEpochMilli(stat.getCtime()),
                    Instant.ofEpochMilli(stat.getMtime())));
            if (ours && stat.getNumChildren() > 0) {
                for (String child : client.getChildren(path, false)) {
                    add(client, path + "/" + child, true, found);
                }
            }
        } catch (KeeperException.NoNodeException removedMeanwhile) {
            // It is no longer there to be shown.
        }
    }
}

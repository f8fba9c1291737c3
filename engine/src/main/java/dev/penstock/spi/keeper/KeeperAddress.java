package dev.penstock.spi.keeper;

import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;

import dev.penstock.PenstockException;
import dev.penstock.spi.SqlQuoting;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a cluster keeps its store.
 *
 * @param servers {@code host:port}, with commas between them
 * @param tls present if their ports speak TLS
 */
public record KeeperAddress(String servers, String root, Optional<KeeperTls> tls) {
    private static final String DEFAULT_ROOT = "/penstock";
    private static final String SERVER = "(?:[\\w.-]+|\\[[0-9a-fA-F:]+])(?::[0-9]{1,5})?";
    private static final Pattern FORM = Pattern.compile("(" + SERVER + "(?:," + SERVER + ")*)((?:/\\w[\\w.-]*)*)/?");

    public static KeeperAddress parse(String text) {
        Matcher parts = FORM.matcher(text.replace(" ", ""));
        if (!parts.matches() || (parts.group(2) + "/").startsWith("/zookeeper/")) {
            throw new PenstockException(
                    INVALID_CONFIG_PARAMETER,
                    SqlQuoting.string(text) + " is no address of ZooKeeper. Write host:port[,host:port...][/root]");
        }
        return new KeeperAddress(
                parts.group(1), parts.group(2).isEmpty() ? DEFAULT_ROOT : parts.group(2), Optional.empty());
    }

    public KeeperAddress with(Optional<KeeperTls> tls) {
        return new KeeperAddress(servers, root, tls);
    }

    @Override
    public String toString() {
        return servers + root;
    }
}

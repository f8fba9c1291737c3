package dev.penstock.server.config;

import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.Engine;
import dev.penstock.internal.EngineOptions;
import dev.penstock.server.access.TlsFiles;
import dev.penstock.server.peer.ClusterSecret;
import dev.penstock.server.peer.PeerListener;
import dev.penstock.spi.Host;
import dev.penstock.spi.Peers;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.keeper.KeeperAddress;
import dev.penstock.spi.keeper.KeeperTls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A node's cluster settings: its ZooKeeper, its shard and replica, and its address for peers.
 *
 * @param values by the keys of the config file
 */
public record ClusterConfig(Map<String, String> values, ClusterSecret secret, Optional<KeeperTls> keeperTls) {
    public static final List<String> KEYS =
            List.of("keeper", "cluster", "shard", "replica", "peer_address", "peer_url", "min_copies", "shard_weight");
    public static final ClusterConfig NONE = new ClusterConfig(Map.of(), ClusterSecret.NONE, Optional.empty());

    private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,99}");
    private static final Pattern ADDRESS = Pattern.compile("([\\w.-]+|\\[[0-9a-fA-F:]+]):([0-9]{1,5})");

    public ClusterConfig {
        values = Map.copyOf(values);
    }

    /** Refuses a value that the key cannot have. */
    public ClusterConfig with(String key, String value) {
        Map<String, String> changed = new HashMap<>(values);
        changed.put(key, checked(key, value));
        return new ClusterConfig(changed, secret, keeperTls);
    }

    public ClusterConfig with(ClusterSecret secret) {
        return new ClusterConfig(values, secret, keeperTls);
    }

    public ClusterConfig with(KeeperTls tls) {
        return new ClusterConfig(values, secret, Optional.of(tls));
    }

    private static String checked(String key, String value) {
        switch (key) {
            case "keeper" -> KeeperAddress.parse(value);
            case "peer_address" -> require(isAddress(value), key, value, "host:port");
            case "peer_url" ->
                require(
                        value.matches("https?://.*") && isAddress(value.replaceFirst("https?://", "")),
                        key,
                        value,
                        "http://host:port or https://host:port");
            case "min_copies" -> require(value.matches("[1-9][0-9]?"), key, value, "a whole number from 1 to 99");
            case "shard_weight" ->
                require(value.matches("0|[1-9][0-9]{0,3}"), key, value, "a whole number from 0 to 9999");
            default ->
                require(NAME.matcher(value).matches(), key, value, "up to 100 letters, digits, '_', '.' and '-'");
        }
        return value;
    }

    private static boolean isAddress(String text) {
        Matcher address = ADDRESS.matcher(text);
        return address.matches()
                && Integer.parseInt(address.group(2)) <= 65_535
                && URI.create("http://" + text).getHost() != null;
    }

    private static void require(boolean holds, String key, String value, String expected) {
        if (!holds) {
            throw new PenstockException(
                    INVALID_CONFIG_PARAMETER,
                    "%s cannot be %s: expected %s".formatted(key, SqlQuoting.string(value), expected));
        }
    }

    public boolean isLone() {
        return !values.containsKey("keeper");
    }

    /**
     * Describes this node. A cluster, shard or replica that is not configured comes from the macro of that name, or
     * else has its default.
     */
    public Host.Profile profile(Map<String, String> configuredMacros, String listenerUrl, int httpPort) {
        Map<String, String> macros = new HashMap<>(configuredMacros);
        Stream.of("cluster", "shard", "replica")
                .filter(values::containsKey)
                .forEach(key -> macros.put(key, requireNonNull(values.get(key))));
        Host.Profile lone = Host.Profile.lone(macros, httpPort);
        return isLone()
                ? lone
                : new Host.Profile(
                        checked("cluster", requireNonNull(lone.allMacros().get("cluster"))),
                        checked("shard", lone.shard()),
                        checked("replica", lone.replica()),
                        secret.isSet(),
                        macros,
                        values.getOrDefault("peer_url", listenerUrl),
                        httpPort,
                        Optional.ofNullable(values.get("shard_weight"))
                                .map(Integer::valueOf)
                                .orElse(null));
    }

    /** Makes this config's secret that of the cluster, whose nodes must be stopped. */
    public void changeSecretFrom(ClusterSecret old) {
        if (isLone() || !secret.isSet()) {
            throw new PenstockException(
                    INVALID_CONFIG_PARAMETER,
                    isLone()
                            ? "Say with --keeper where the cluster is"
                            : "Give the new secret as %s, and the present one, if there is one, as %s"
                                    .formatted(ClusterSecret.VARIABLE, ClusterSecret.OLD_VARIABLE));
        }
        Engine.changeSecret(keeper(), old.forKeeper(), secret.forKeeper().orElseThrow());
    }

    private KeeperAddress keeper() {
        return KeeperAddress.parse(requireNonNull(values.get("keeper"))).with(keeperTls);
    }

    public EngineOptions.Cluster options(Peers peers) {
        return new EngineOptions.Cluster(
                keeper(), secret.forKeeper(), peers, Integer.parseInt(values.getOrDefault("min_copies", "2")));
    }

    public PeerListener bindPeerPort(TlsFiles tls) throws IOException {
        URI address = URI.create("http://" + values.getOrDefault("peer_address", "127.0.0.1:0"));
        InetAddress host = InetAddress.getByName(address.getHost());
        if (!host.isLoopbackAddress() && !secret.isSet()) {
            throw new PenstockException(
                    INVALID_CONFIG_PARAMETER,
                    "A peer_address beyond loopback needs " + ClusterSecret.VARIABLE + ", the same on all nodes");
        }
        if (host.isAnyLocalAddress() && !values.containsKey("peer_url")) {
            throw new PenstockException(
                    INVALID_CONFIG_PARAMETER,
                    "Peers cannot call " + address.getHost() + ". Give peer_url, or an address of this machine");
        }
        if (tls.identity().isPresent() && values.getOrDefault("peer_url", "").startsWith("http://")) {
            throw new PenstockException(
                    INVALID_CONFIG_PARAMETER, "With a certificate under tls, peer_url must start with https://");
        }
        return new PeerListener(address.getHost(), address.getPort(), tls);
    }
}

package dev.penstock.spi;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.net.URI;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A node's entry in the store, which the node writes each time that it starts.
 *
 * @param process differs with each start
 * @param lowestReceipt the node keeps a peer's uncommitted copy only if its receipt is at least this
 * @param furnished false while a new node is still copying its definitions from a peer
 * @param timeZone the server's zone, in which the keys of its tables are computed. Null from a release that had only UTC
 * @param partsDirectory for readers of Iceberg on the node's machine. Null from a release that had no Iceberg
 */
public record Host(
        UUID id,
        Profile profile,
        UUID process,
        long lowestReceipt,
        boolean furnished,
        @Nullable String timeZone,
        @Nullable String partsDirectory) {
    /**
     * What a node is configured to be.
     *
     * @param cluster empty for a lone node, which answers to any name
     * @param guarded whether it has a cluster secret
     * @param macros those of the config
     * @param shardWeight null where the config gives none
     */
    public record Profile(
            String cluster,
            String shard,
            String replica,
            boolean guarded,
            Map<String, String> macros,
            String peerUrl,
            int httpPort,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Integer shardWeight) {
        public Profile(
                String cluster,
                String shard,
                String replica,
                boolean guarded,
                Map<String, String> macros,
                String peerUrl,
                int httpPort) {
            this(cluster, shard, replica, guarded, macros, peerUrl, httpPort, null);
        }

        public static Profile lone(Map<String, String> macros, int httpPort) {
            return new Profile(
                    "",
                    macros.getOrDefault("shard", "01"),
                    macros.getOrDefault("replica", "r1"),
                    false,
                    macros,
                    "",
                    httpPort);
        }

        public boolean isLone() {
            return cluster.isEmpty();
        }

        /** A lone node's store is in its private directory, and a cluster's is sealed only if it has a secret. */
        public boolean protectsSecrets() {
            return isLone() || guarded;
        }

        public String name() {
            return name(shard, replica);
        }

        public static String name(String shard, String replica) {
            return "replica " + replica + " of shard " + shard;
        }

        public int weight() {
            return shardWeight == null ? 1 : shardWeight;
        }

        public String hostName() {
            return peerUrl.isEmpty() ? "127.0.0.1" : URI.create(peerUrl).getHost();
        }

        public Map<String, String> allMacros() {
            Map<String, String> all = new TreeMap<>(macros);
            all.putIfAbsent("cluster", isLone() ? "default" : cluster);
            all.put("shard", shard);
            all.put("replica", replica);
            return all;
        }
    }

    public String name() {
        return profile.name();
    }

    public Host withLowestReceipt(long receipt) {
        return new Host(id, profile, process, receipt, furnished, timeZone, partsDirectory);
    }

    /** Once the cluster has a secret. */
    public Host withClusterSecret() {
        Profile guarded = new Profile(
                profile.cluster,
                profile.shard,
                profile.replica,
                true,
                profile.macros,
                profile.peerUrl,
                profile.httpPort,
                profile.shardWeight);
        return new Host(id, guarded, process, lowestReceipt, furnished, timeZone, partsDirectory);
    }

    public Host asBootstrapped() {
        return new Host(id, profile, process, lowestReceipt, true, timeZone, partsDirectory);
    }
}

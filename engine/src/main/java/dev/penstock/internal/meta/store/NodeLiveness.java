package dev.penstock.internal.meta.store;

import java.time.Duration;

/**
 * Tells which nodes are alive. An answer may be out of date, so it only decides which node does some work, and never
 * what is stored.
 */
public interface NodeLiveness {
    /** That of a node with no peers. */
    NodeLiveness ALONE = new NodeLiveness() {
        @Override
        public void register(String name, String holder) {}

        @Override
        public boolean isLive(String name) {
            return true;
        }

        @Override
        public Duration storeOutage() {
            return Duration.ZERO;
        }
    };

    /**
     * Registers this process as alive under a node's name, until the process ends.
     *
     * @param holder equal for two processes only if they cannot run at once, so that a restart need not wait
     * @throws PenstockException if another process has the name
     */
    void register(String name, String holder);

    /** During an outage, the last that was known. */
    boolean isLive(String name);

    /** For how long the store has been out of reach. */
    Duration storeOutage();
}

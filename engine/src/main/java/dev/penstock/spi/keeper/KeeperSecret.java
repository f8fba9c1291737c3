package dev.penstock.spi.keeper;

import javax.crypto.SecretKey;

/**
 * The two keys that are derived from the cluster's secret. Neither can be worked out from the other.
 *
 * @param password closes the cluster's znodes to others. It is sent to ZooKeeper
 * @param sealingKey an AES key for the entries that may hold secrets. It never leaves the process
 */
public record KeeperSecret(String password, SecretKey sealingKey) {
    @Override
    public String toString() {
        return "KeeperSecret";
    }
}

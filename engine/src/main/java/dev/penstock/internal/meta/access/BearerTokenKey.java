package dev.penstock.internal.meta.access;

import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.commit.Committer;
import java.security.SecureRandom;
import java.util.HexFormat;

/** The key with which all nodes sign bearer tokens. The first node to need it enters it in the store. */
public final class BearerTokenKey {
    private static final StoreKey<String> KEY = StoreKey.SECRETS.child("tokens");
    private static final int BYTES = 32;

    private BearerTokenKey() {}

    public static byte[] of(Committer committer) {
        if (committer.snapshots().latest().get(KEY).isEmpty()) {
            byte[] fresh = new byte[BYTES];
            new SecureRandom().nextBytes(fresh);
            Committer.require(committer.commit(transaction -> {
                if (transaction.snapshot().get(KEY).isEmpty()) {
                    transaction.put(KEY, HexFormat.of().formatHex(fresh));
                }
            }));
        }
        return HexFormat.of().parseHex(committer.snapshots().latest().get(KEY).orElseThrow());
    }
}

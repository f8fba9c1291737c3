package dev.penstock.server.access;

import java.security.MessageDigest;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Checks one user's password against a slow hash, which is no longer needed once the right password has come. */
final class SlowCheck {
    static final int MOST_CANDIDATES = 4;

    private final Predicate<String> hash;
    private final String pepper = UUID.randomUUID().toString();

    /** By fingerprint, so that clients that start together share one computation. */
    private final Map<String, FutureTask<Boolean>> candidates = new HashMap<>();

    private volatile byte @Nullable [] rightFingerprint;

    SlowCheck(Predicate<String> hash) {
        this.hash = hash;
    }

    boolean accepts(String password, HashQueue queue) {
        byte[] fingerprint = PasswordHash.sha256(pepper + password);
        byte[] right = rightFingerprint;
        return right == null
                ? queue.await(() -> check(password, fingerprint, queue))
                : MessageDigest.isEqual(right, fingerprint);
    }

    private synchronized FutureTask<Boolean> check(String password, byte[] fingerprint, HashQueue queue) {
        candidates.values().removeIf(Future::isDone);
        return candidates.computeIfAbsent(HexFormat.of().formatHex(fingerprint), unused -> {
            if (candidates.size() >= MOST_CANDIDATES) {
                throw HashQueue.full();
            }
            return new FutureTask<>(() -> {
                boolean right = queue.inTurn(() -> hash.test(password));
                if (right) {
                    rightFingerprint = fingerprint;
                }
                return right;
            });
        });
    }
}

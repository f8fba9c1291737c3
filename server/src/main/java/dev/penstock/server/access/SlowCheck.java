package dev.penstock.server.access;

import java.security.MessageDigest;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Checks one user's password against a slow hash, which is no longer needed once the right password has come. */
final class SlowCheck {
    private final Predicate<String> hash;
    private final String pepper = UUID.randomUUID().toString();
    private volatile byte @Nullable [] rightFingerprint;

    SlowCheck(Predicate<String> hash) {
        this.hash = hash;
    }

    CompletableFuture<Boolean> accepts(String password, HashQueue queue, String line) {
        return rightFingerprint == null
                ? queue.add(line, () -> check(password))
                : CompletableFuture.completedFuture(check(password));
    }

    /** The right password may have come while this one waited, so clients that start together share one hash. */
    private boolean check(String password) {
        byte[] fingerprint = PasswordHash.sha256(pepper + password);
        if (rightFingerprint == null && hash.test(password)) {
            rightFingerprint = fingerprint;
        }
        return MessageDigest.isEqual(rightFingerprint, fingerprint);
    }
}

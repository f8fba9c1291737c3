package dev.penstock.server.access;

import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Checks one user's password against its slow hash. Once the right password has been seen, a fast salted hash of it is
 * kept in memory, and later requests are compared with that.
 */
final class CachedPasswordCheck {
    private final Predicate<String> hash;
    private final String pepper = UUID.randomUUID().toString();
    private volatile byte @Nullable [] rightFingerprint;

    CachedPasswordCheck(Predicate<String> hash) {
        this.hash = hash;
    }

    CompletableFuture<Boolean> accepts(String password, PasswordHashQueue queue, String caller) {
        return rightFingerprint == null
                ? queue.add(caller, () -> check(password))
                : CompletableFuture.completedFuture(check(password));
    }

    /**
     * Looks at the cache again, since the right password may have arrived while this check was queued. Clients that
     * start together then cost one slow hash.
     */
    private boolean check(String password) {
        byte[] fingerprint = Hashing.sha256()
                .hashString(pepper + password, StandardCharsets.UTF_8)
                .asBytes();
        if (rightFingerprint == null && hash.test(password)) {
            rightFingerprint = fingerprint;
        }
        return MessageDigest.isEqual(rightFingerprint, fingerprint);
    }
}

package dev.penstock.server.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.penstock.spi.keeper.KeeperSecret;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The secret that all nodes of a cluster share. The secret itself is never sent: request signatures and ZooKeeper's
 * password are derived from it.
 */
public final class ClusterSecret {
    public static final String VARIABLE = "PENSTOCK_CLUSTER_SECRET";
    public static final String OLD_VARIABLE = "PENSTOCK_OLD_CLUSTER_SECRET";
    public static final ClusterSecret NONE = new ClusterSecret("");

    static final String HEADER = "Penstock-Signature";

    private static final Duration LARGEST_CLOCK_DIFFERENCE = Duration.ofMinutes(15);
    private static final Pattern SIGNATURE = Pattern.compile("([0-9]{1,12}):(\\p{XDigit}+)");

    private final String text;

    public ClusterSecret(String text) {
        this.text = text;
    }

    public static ClusterSecret fromEnvironment(String variable) {
        return new ClusterSecret(Objects.requireNonNullElse(System.getenv(variable), ""));
    }

    public boolean isSet() {
        return !text.isEmpty();
    }

    public Optional<KeeperSecret> forKeeper() {
        return isSet()
                ? Optional.of(new KeeperSecret(
                        digest("keeper"), new SecretKeySpec(HexFormat.of().parseHex(digest("sealing")), "AES")))
                : Optional.empty();
    }

    /**
     * Signs a request to a peer. The path of a part's upload includes the part's size and checksum, so those are signed
     * too.
     */
    String sign(String method, String target, Instant now) {
        return now.getEpochSecond() + ":"
                + digest(String.join("\n", "peer", method, target, Long.toString(now.getEpochSecond())));
    }

    /** The time at which a request was signed, or empty if the signature was not made with this secret. */
    Optional<Instant> signingTime(String method, String target, @Nullable String signature) {
        Matcher parts = SIGNATURE.matcher(Objects.requireNonNullElse(signature, ""));
        if (!parts.matches()) {
            return Optional.empty();
        }
        return Optional.of(Instant.ofEpochSecond(Long.parseLong(parts.group(1))))
                .filter(signed -> MessageDigest.isEqual(
                        sign(method, target, signed).getBytes(UTF_8),
                        parts.group().getBytes(UTF_8)));
    }

    /** Why a request is turned away, if it is. */
    static Optional<String> rejectionReason(Optional<Instant> signingTime, Instant now) {
        if (signingTime.isEmpty()) {
            return Optional.of("The request is not signed with this node's " + VARIABLE);
        }
        return Duration.between(signingTime.get(), now).abs().compareTo(LARGEST_CLOCK_DIFFERENCE) > 0
                ? Optional.of("The clocks of the two nodes differ by more than " + LARGEST_CLOCK_DIFFERENCE.toMinutes()
                        + " minutes")
                : Optional.empty();
    }

    private String digest(String message) {
        return Hashing.hmacSha256(("penstock " + text).getBytes(UTF_8))
                .hashString(message, UTF_8)
                .toString();
    }
}

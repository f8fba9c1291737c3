package dev.penstock.server.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.keeper.KeeperSecret;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** What the nodes of a cluster have in common. It is never sent: peers and ZooKeeper get values that are made from it. */
public final class ClusterSecret {
    public static final String VARIABLE = "PENSTOCK_CLUSTER_SECRET";
    public static final String OLD_VARIABLE = "PENSTOCK_OLD_CLUSTER_SECRET";
    public static final ClusterSecret NONE = new ClusterSecret("");

    static final String HEADER = "Penstock-Signature";

    private static final String ALGORITHM = "HmacSHA256";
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

    /** The target of a request that brings a part includes its size and its checksum. */
    String sign(String method, String target, Instant now) {
        return now.getEpochSecond() + ":"
                + digest(String.join("\n", "peer", method, target, Long.toString(now.getEpochSecond())));
    }

    /** When a request was signed, if that was with this secret. */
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
    static Optional<String> objection(Optional<Instant> signingTime, Instant now) {
        if (signingTime.isEmpty()) {
            return Optional.of("The request is not signed with this node's " + VARIABLE);
        }
        return Duration.between(signingTime.get(), now).abs().compareTo(LARGEST_CLOCK_DIFFERENCE) > 0
                ? Optional.of("The clocks of the two nodes differ by more than " + LARGEST_CLOCK_DIFFERENCE.toMinutes()
                        + " minutes")
                : Optional.empty();
    }

    private String digest(String message) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(("penstock " + text).getBytes(UTF_8), ALGORITHM));
            return HexFormat.of().formatHex(mac.doFinal(message.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}

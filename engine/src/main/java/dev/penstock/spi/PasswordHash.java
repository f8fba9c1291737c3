package dev.penstock.spi;

import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.penstock.PenstockException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.jspecify.annotations.Nullable;

/** The hash of a user's password, as the config file or the store holds it. No error message or {@code toString} shows the hash. */
public final class PasswordHash {
    private static final int ITERATIONS = 600_000;
    private static final int SALT_BYTES = 16;
    private static final int HASH_BITS = 256;
    private static final Pattern PBKDF2 =
            Pattern.compile("pbkdf2-sha256:([1-9][0-9]{3,6}):((?:\\p{XDigit}{2}){4,64}):(\\p{XDigit}{64})");
    private static final HexFormat HEX = HexFormat.of();

    /** The empty password. */
    public static final PasswordHash NONE = new PasswordHash(PasswordHash::sha256, sha256(""), false);

    private final Function<String, byte[]> function;
    private final byte[] expected;
    private final boolean slow;

    private PasswordHash(Function<String, byte[]> function, byte[] expected, boolean slow) {
        this.function = function;
        this.expected = expected;
        this.slow = slow;
    }

    /** The text that {@link #parse} reads, with a new salt. */
    public static String create(String password) {
        byte[] salt = new byte[SALT_BYTES];
        new SecureRandom().nextBytes(salt);
        return "pbkdf2-sha256:%s:%s:%s"
                .formatted(ITERATIONS, HEX.formatHex(salt), HEX.formatHex(pbkdf2(password, salt, ITERATIONS)));
    }

    public static PasswordHash parse(String text) {
        Matcher parts = PBKDF2.matcher(text);
        if (!parts.matches()) {
            throw new PenstockException(
                    INVALID_CONFIG_PARAMETER, "password_hash must be a line that `penstock hash-password` printed");
        }
        int iterations = Integer.parseInt(parts.group(1));
        byte[] salt = HEX.parseHex(parts.group(2));
        return new PasswordHash(password -> pbkdf2(password, salt, iterations), HEX.parseHex(parts.group(3)), true);
    }

    /** ClickHouse's form, which is neither salted nor slow. */
    public static PasswordHash parseSha256(String hex) {
        if (!hex.matches("\\p{XDigit}{64}")) {
            throw new PenstockException(INVALID_CONFIG_PARAMETER, "password_sha256_hex must be 64 hexadecimal digits");
        }
        return new PasswordHash(PasswordHash::sha256, HEX.parseHex(hex), false);
    }

    /** The text that {@link #parseStored} reads, for ClickHouse's hash of a password followed by its salt. */
    public static String storedSha256(String hex, String salt) {
        return "sha256:" + requireDigits(hex, 64) + ":" + salt;
    }

    public static String storedDoubleSha1(String hex) {
        return "double-sha1:" + requireDigits(hex, 40);
    }

    private static String requireDigits(String hex, int count) {
        if (hex.length() != count || !hex.chars().allMatch(HexFormat::isHexDigit)) {
            throw new PenstockException(ErrorCode.BAD_ARGUMENTS, "The hash must be " + count + " hexadecimal digits");
        }
        return hex;
    }

    /** Reads the hash of a user of CREATE USER, which is empty if the user has no password. */
    public static PasswordHash parseStored(String text) {
        String[] parts = text.split(":", 3);
        return switch (parts[0]) {
            case "" -> NONE;
            case "sha256" -> new PasswordHash(password -> sha256(password + parts[2]), HEX.parseHex(parts[1]), false);
            case "double-sha1" ->
                new PasswordHash(password -> sha1(sha1(password.getBytes(UTF_8))), HEX.parseHex(parts[1]), false);
            default -> parse(text);
        };
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PasswordHash hash && MessageDigest.isEqual(expected, hash.expected);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(expected);
    }

    /** Does not show {@link #hashCode}, which is made from the hash. */
    @Override
    public String toString() {
        return "PasswordHash";
    }

    public boolean isSlow() {
        return slow;
    }

    /** Compares in constant time. The empty password is refused without computing a slow hash. */
    public boolean matches(String password) {
        return !(slow && password.isEmpty()) && MessageDigest.isEqual(function.apply(password), expected);
    }

    /** A signature, in hexadecimal digits, that holds only for this key and this password. */
    public String sign(byte[] key, String message) {
        return Hashing.hmacSha256(key)
                .newHasher()
                .putBytes(expected)
                .putString(message, UTF_8)
                .hash()
                .toString();
    }

    private static byte[] sha1(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-1").digest(bytes);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static byte[] sha256(String text) {
        return Hashing.sha256().hashString(text, UTF_8).asBytes();
    }

    private static byte[] pbkdf2(String password, byte[] salt, int iterations) {
        try {
            return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(new PBEKeySpec(password.toCharArray(), salt, iterations, HASH_BITS))
                    .getEncoded();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}

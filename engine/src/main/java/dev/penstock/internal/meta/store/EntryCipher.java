package dev.penstock.internal.meta.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Optional;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;

/**
 * Encrypts and authenticates the values of entries with AES-GCM. A sealed value is {@code sealed:} and the Base64 of a random
 * nonce and the ciphertext. The entry's path is authenticated too, so a value cannot be moved to another entry. Values are
 * compressed first, which makes up for the Base64 in a store that limits their size.
 */
final class EntryCipher {
    private static final String PREFIX = "sealed:";
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BYTES = 16;
    private static final SecureRandom RANDOM = new SecureRandom();

    private EntryCipher() {}

    /** An unencrypted value is JSON, a number, an id or Base64, so it never starts with the prefix. */
    static boolean isSealed(String value) {
        return value.startsWith(PREFIX);
    }

    static String seal(SecretKey key, String path, String value) {
        byte[] nonce = new byte[NONCE_BYTES];
        RANDOM.nextBytes(nonce);
        try (InputStream packed = new DeflaterInputStream(new ByteArrayInputStream(value.getBytes(UTF_8)))) {
            byte[] encrypted = cipher(Cipher.ENCRYPT_MODE, key, nonce, path).doFinal(packed.readAllBytes());
            return PREFIX + Base64.getEncoder().encodeToString(Bytes.concat(nonce, encrypted));
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Nothing if it was sealed with another key or for another path, or has been changed. */
    static Optional<String> open(SecretKey key, String path, String sealed) {
        byte[] bytes;
        try {
            bytes = Base64.getDecoder().decode(sealed.substring(PREFIX.length()));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
        if (bytes.length < NONCE_BYTES + TAG_BYTES) {
            return Optional.empty();
        }
        try (InputStream value =
                new InflaterInputStream(new ByteArrayInputStream(cipher(Cipher.DECRYPT_MODE, key, bytes, path)
                        .doFinal(bytes, NONCE_BYTES, bytes.length - NONCE_BYTES)))) {
            return Optional.of(new String(value.readAllBytes(), UTF_8));
        } catch (AEADBadTagException e) {
            return Optional.empty();
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The nonce is the start of its array. */
    private static Cipher cipher(int mode, SecretKey key, byte[] nonce, String path) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce, 0, NONCE_BYTES));
        cipher.updateAAD(path.getBytes(UTF_8));
        return cipher;
    }
}

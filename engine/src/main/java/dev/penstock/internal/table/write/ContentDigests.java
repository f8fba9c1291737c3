package dev.penstock.internal.table.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.Block;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Short, stable names for contents: the first 128 bits of SHA-256. Stored partition ids and tokens depend on them. */
public final class ContentDigests {
    private ContentDigests() {}

    public static String of(Block block) {
        MessageDigest digest = start();
        block.columns().forEach(column -> column.digest(digest));
        return finish(digest);
    }

    public static String of(String text) {
        MessageDigest digest = start();
        digest.update(text.getBytes(UTF_8));
        return finish(digest);
    }

    private static MessageDigest start() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String finish(MessageDigest digest) {
        return HexFormat.of().formatHex(digest.digest(), 0, 16);
    }
}

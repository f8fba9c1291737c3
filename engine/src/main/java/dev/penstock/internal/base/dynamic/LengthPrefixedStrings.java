package dev.penstock.internal.base.dynamic;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.penstock.internal.base.column.Bytes;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Strings back to back, each after its length in decimal and a colon. A minus sign stands for NULL. */
final class LengthPrefixedStrings {
    private LengthPrefixedStrings() {}

    static byte[] join(List<? extends @Nullable Bytes> strings) {
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        for (Bytes string : strings) {
            if (string == null) {
                joined.write('-');
            } else {
                joined.writeBytes((string.length() + ":").getBytes(US_ASCII));
                joined.writeBytes(string.array());
            }
        }
        return joined.toByteArray();
    }

    static List<@Nullable Bytes> split(byte[] joined) {
        List<@Nullable Bytes> strings = new ArrayList<>();
        for (int at = 0; at < joined.length; ) {
            if (joined[at] == '-') {
                strings.add(null);
                at++;
                continue;
            }
            int length = 0;
            for (; joined[at] != ':'; at++) {
                length = 10 * length + joined[at] - '0';
            }
            strings.add(new Bytes(Arrays.copyOfRange(joined, at + 1, at + 1 + length)));
            at += 1 + length;
        }
        return strings;
    }
}

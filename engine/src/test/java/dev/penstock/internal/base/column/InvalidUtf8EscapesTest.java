package dev.penstock.internal.base.column;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;

class InvalidUtf8EscapesTest {
    /** The bytes at the edges of what starts and continues a character, and those of an escape. */
    private static final byte[] EDGES = HexFormat.of().parseHex("00417f808f909fa0bebfbfc0c1c2dfe0edeff0f4f4f5ff");

    @Test
    void aColumnIsEscapedAsEachOfItsCharactersWouldBe() {
        Random random = new Random(1);
        BytesColumn values = BytesColumn.of(20_000, (row, value) -> {
            for (int left = random.nextInt(30); left > 0; left--) {
                switch (random.nextInt(8)) {
                    case 0 -> value.write(Bytes.of(Character.toString(0x10FFFF - random.nextInt(0x100))));
                    case 1 -> value.write((byte) random.nextInt());
                    default -> value.write(EDGES[random.nextInt(EDGES.length)]);
                }
            }
        });

        BytesColumn escaped = InvalidUtf8Escapes.escape(values, 1, values.size());
        BytesColumn restored = InvalidUtf8Escapes.unescape(escaped);

        for (int row = 1; row < values.size(); row++) {
            assertThat(escaped.get(row - 1))
                    .isEqualTo(escapedOneByOne(values.get(row).array()));
            assertThat(restored.get(row - 1)).isEqualTo(values.get(row));
        }
    }

    private static Bytes escapedOneByOne(byte[] bytes) {
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < bytes.length; ) {
            int length = bytes[at] >= 0 ? 1 : InvalidUtf8Escapes.validLength(bytes, at, bytes.length);
            String character = new String(bytes, at, length, UTF_8);
            boolean isStray = length == 0 || character.codePointAt(0) >= 0x10FF80;
            text.append(isStray ? Character.toString(0x10FF00 + (bytes[at] & 0xFF)) : character);
            at += isStray ? 1 : length;
        }
        return Bytes.of(text.toString());
    }
}

package dev.penstock.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.TupleType;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class UnknownKeysTest {
    private static final List<Field> ID = List.of(new Field("id", IntegerType.UINT8));

    private static List<UnknownKey> unknownKeys(String format, List<Field> fields, String message) {
        Decoder decoder = Samples.decoder(format, fields, Samples.DEFAULTS);
        byte[] bytes = message.getBytes(UTF_8);
        decoder.decodeMessage(bytes, 0, bytes.length);
        List<UnknownKey> keys = decoder.takeUnknownKeys();
        assertThat(decoder.takeUnknownKeys()).isEmpty();
        return keys;
    }

    private static List<String> counts(String format, List<Field> fields, String message) {
        return unknownKeys(format, fields, message).stream()
                .map(key -> key.path() + " " + key.count())
                .toList();
    }

    @Test
    void keysAreCountedInAnyOrderAndSpelling() {
        assertThat(counts("JSONEachRow", ID, "{\"a\":1,\"b\":2,\"ID\":3}{\"b\":1,\"\\u0061\":2,\"b\":3}"))
                .containsExactly("[a] 2", "[b] 3");
        assertThat(counts("TSKV", ID, "id=1\ta=2\nid=2\ta=3\n")).containsExactly("[a] 2");
        assertThat(counts("CSVWithNames", ID, "id,a\n1,2\n")).containsExactly("[a] 1");
    }

    @Test
    void aNestedKeyNamesWhatHoldsIt() {
        List<Field> fields =
                List.of(new Field("flat.x", IntegerType.UINT8), new Field("list", new ArrayType(TupleType.of(ID))));

        assertThat(counts("JSONEachRow", fields, "{\"flat\":{\"x\":1,\"y\":2},\"list\":[{\"z\":1},{\"z\":2}]}"))
                .containsExactlyInAnyOrder("[flat.y] 1", "[list, z] 2");
    }

    @Test
    void keysThatAreDataTakeBoundedMemory() {
        String message = IntStream.range(0, 5000)
                .mapToObj(i -> "{\"new\":\"%s\",\"k%d\":1,\"%s\":1}".formatted("x".repeat(600), i, "long".repeat(100)))
                .collect(Collectors.joining());

        List<UnknownKey> keys = unknownKeys("JSONEachRow", ID, message);

        assertThat(keys)
                .hasSize(UnknownKey.MAXIMUM_KEYS)
                .allMatch(key -> key.path().get(0).length() < 10);
        assertThat(keys.get(0).count()).isEqualTo(5000);
        assertThat(keys.get(0).examples().values()).containsExactly(Bytes.of("\"…\""));
    }
}

package dev.penstock.internal.ingest.consume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.format.UnknownKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SchemaDriftTest {
    private static UnknownKey key(String name, long count) {
        return new UnknownKey(List.of(name), count, null, Map.of());
    }

    @Test
    void keysThatComeOnceDoNotCrowdOutANewField() {
        SchemaDrift drift = SchemaDrift.NONE;
        for (int commit = 0; commit < 20; commit++) {
            List<UnknownKey> keys = new ArrayList<>(commit < 10 ? List.of() : List.of(key("field", 1)));
            for (int i = 0; i < 100; i++) {
                keys.add(key(commit + "-" + i, 1));
            }
            drift = drift.plus(SchemaDrift.of(keys, Instant.ofEpochSecond(commit)));
        }

        assertThat(drift.sightings())
                .hasSize(UnknownKey.MAXIMUM_KEYS)
                .startsWith(new SchemaDrift.Sighting(
                        key("field", 10), Instant.ofEpochSecond(10), Instant.ofEpochSecond(19)));
    }
}

package dev.penstock.server.importer;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ConsumerGroupsTest {
    private static final QualifiedName QUEUE = new QualifiedName("shop", "queue");

    @Test
    void onlyAGroupThatWasEmptyAndStillAllowsTheSwitch() throws IOException {
        ConsumerGroups idle = group("\"offsets\": {\"t-0\": 5}");

        assertThat(idle.objectionSince(idle, QUEUE)).isEmpty();
        assertThat(idle.objectionSince(group("\"offsets\": {\"t-0\": 4}"), QUEUE)
                        .orElseThrow())
                .contains("moved its offsets");
        assertThat(idle.objectionSince(group("\"offsets\": {\"t-0\": 5}, \"members\": [\"a\"]"), QUEUE)
                        .orElseThrow())
                .contains("had members");
        assertThat(idle.objectionSince(group("\"last_error\": \"No answer\""), QUEUE)
                        .orElseThrow())
                .endsWith("could not be checked. No answer");
    }

    private static ConsumerGroups group(String fields) throws IOException {
        return new ConsumerGroups(Map.of(QUEUE, ImportSqlEndpoint.JSON.readTree("{" + fields + "}")));
    }
}

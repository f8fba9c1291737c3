package dev.penstock.internal.base.error;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.slf4j.event.EventRecordingLogger;
import org.slf4j.event.SubstituteLoggingEvent;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.SubstituteLogger;

class FailureLogTest {
    private final Queue<SubstituteLoggingEvent> events = new ArrayDeque<>();
    private Instant now = Instant.EPOCH;
    private final FailureLog log = new FailureLog(
            new EventRecordingLogger(new SubstituteLogger("test", events, false), events), "queue", () -> now);

    @Test
    void anOutageOfAnHourIsTwoLines() {
        log.ended("It goes on");
        failEachSecond(3600, second -> "The disk is full");
        log.ended("It goes on");
        log.ended("It goes on");

        assertThat(lines()).containsExactly("WARN queue: The disk is full", "INFO queue: It goes on, after 3600 s");
    }

    @Test
    void aTextThatKeepsChangingIsLoggedOnceAMinute() {
        failEachSecond(150, second -> "No room for " + second);

        assertThat(lines())
                .containsExactly(
                        "WARN queue: No room for 0", "WARN queue: No room for 60", "WARN queue: No room for 120");
    }

    @Test
    void aFailureThatReturnsIsLoggedAgain() {
        log.failed("Down", null);
        log.ended("Up");
        log.failed("Down", null);

        assertThat(lines()).containsExactly("WARN queue: Down", "INFO queue: Up, after 0 s", "WARN queue: Down");
    }

    private void failEachSecond(int seconds, IntFunction<String> text) {
        for (int second = 0; second < seconds; second++) {
            log.failed(text.apply(second), null);
            now = now.plusSeconds(1);
        }
    }

    private List<String> lines() {
        return events.stream()
                .map(event -> event.getLevel() + " "
                        + MessageFormatter.basicArrayFormat(event.getMessage(), event.getArgumentArray()))
                .toList();
    }
}

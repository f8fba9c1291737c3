package dev.penstock.server.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SlowCheckTest {
    private final HashQueue queue = new HashQueue();
    private final AtomicInteger hashCount = new AtomicInteger();
    private final CompletableFuture<Void> release = new CompletableFuture<>();
    private final SlowCheck check = new SlowCheck(password -> {
        hashCount.incrementAndGet();
        release.join();
        return password.equals("right");
    });

    @Test
    void onceThePasswordIsKnownNothingIsHashed() {
        release.complete(null);

        assertThat(Stream.of("wrong", "right", "right", "wrong", "other")
                        .map(password -> check.accepts(password, queue)))
                .containsExactly(false, true, true, false, false);
        assertThat(hashCount).hasValue(2);
    }

    @Test
    void clientsThatStartTogetherShareOneHash() {
        List<FutureTask<Boolean>> clients =
                IntStream.range(0, 64).mapToObj(i -> waiting(check, "right")).toList();
        release.complete(null);

        assertThat(clients).allSatisfy(client -> assertThat(client.get()).isTrue());
        assertThat(hashCount).hasValue(1);
    }

    @Test
    void guessesWaitInAShortLineThatOtherUsersDoNotShare() throws Exception {
        List<FutureTask<Boolean>> guesses = IntStream.range(0, SlowCheck.MOST_CANDIDATES)
                .mapToObj(i -> waiting(check, "guess " + i))
                .toList();
        FutureTask<Boolean> other = waiting(new SlowCheck("theirs"::equals), "theirs");

        assertThatThrownBy(() -> check.accepts("one more", queue)).hasMessageContaining("Too many passwords");
        assertThat(hashCount).hasValue(1);
        release.complete(null);
        assertThat(guesses).allSatisfy(guess -> assertThat(guess.get()).isFalse());
        assertThat(other.get()).isTrue();
        assertThat(check.accepts("right", queue)).isTrue();
    }

    /** Returns once the attempt is held up. */
    private FutureTask<Boolean> waiting(SlowCheck of, String password) {
        FutureTask<Boolean> attempt = new FutureTask<>(() -> of.accepts(password, queue));
        Thread thread = new Thread(attempt);
        thread.start();
        await().pollInterval(Duration.ofMillis(1)).until(() -> thread.getState() == Thread.State.WAITING);
        return attempt;
    }
}

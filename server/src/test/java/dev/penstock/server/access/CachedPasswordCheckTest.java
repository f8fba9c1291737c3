package dev.penstock.server.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CachedPasswordCheckTest {
    private final List<Runnable> threads = new ArrayList<>();
    private final PasswordHashQueue queue = new PasswordHashQueue(threads::add);
    private final List<String> hashed = new ArrayList<>();
    private final CachedPasswordCheck check =
            new CachedPasswordCheck(password -> hashed.add(password) && password.equals("right"));

    @Test
    void onceThePasswordIsKnownNothingIsHashed() {
        List<CompletableFuture<Boolean>> early = tries("here", "wrong", "right");
        runQueue();

        assertThat(early).map(CompletableFuture::join).containsExactly(false, true);
        assertThat(tries("here", "right", "wrong", "other"))
                .map(result -> result.getNow(null))
                .containsExactly(true, false, false);
        assertThat(hashed).containsExactly("wrong", "right");
    }

    @Test
    void clientsThatStartTogetherShareOneHash() {
        List<CompletableFuture<Boolean>> clients =
                tries("here", Collections.nCopies(64, "right").toArray(String[]::new));
        runQueue();

        assertThat(clients).map(CompletableFuture::join).containsOnly(true);
        assertThat(hashed).hasSize(1);
    }

    @Test
    void aGuessersLineHoldsUpOthersByOneHash() {
        List<CompletableFuture<Boolean>> guesses = tries(
                "there", IntStream.range(0, 200).mapToObj(i -> "guess " + i).toArray(String[]::new));
        List<CompletableFuture<Boolean>> user = tries("here", "right");
        runQueue();

        assertThat(user).map(CompletableFuture::join).containsExactly(true);
        assertThat(guesses).map(CompletableFuture::join).containsOnly(false);
        assertThat(hashed).containsExactly("guess 0", "right");
    }

    @Test
    void aPasswordThatNobodyWaitsForIsNotHashed() {
        tries("here", "left", "stayed").get(0).cancel(false);
        runQueue();

        assertThat(hashed).containsExactly("stayed");
    }

    private List<CompletableFuture<Boolean>> tries(String line, String... passwords) {
        return Stream.of(passwords)
                .map(password -> check.accepts(password, queue, line))
                .toList();
    }

    private void runQueue() {
        assertThat(threads).hasSize(1);
        threads.remove(0).run();
    }
}

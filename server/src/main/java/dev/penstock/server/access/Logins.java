package dev.penstock.server.access;

import com.google.common.base.Ticker;
import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.User;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** The users of the clients' ports, and the one throttle that counts wrong passwords on all of them. */
public record Logins(Authenticator users, LoginThrottle throttle) {
    /** Clients and scrapers commonly give up after 10 s. */
    public static final Duration LONGEST_DELAY = Duration.ofSeconds(8);

    public Logins(Authenticator users) {
        this(users, new LoginThrottle(Ticker.systemTicker(), LONGEST_DELAY));
    }

    /** The name under which failures are counted. All unknown names count as one, or a guesser could fill the memory with names. */
    public String countedName(String name) {
        return users.find(name).map(User::name).orElse("an unknown user");
    }

    /** For a connection that has a thread of its own, which waits here for the hash and for the throttle's delay. */
    public User signIn(String name, String password, ClientAddress source) throws InterruptedException {
        Optional<User> user = users.find(name);
        boolean isRight = users.isGuess(password)
                ? checkGuess(name, password, source)
                : users.accepts(name, password, source).join();
        return user.filter(unused -> isRight).orElseThrow(() -> users.refusal(name, password));
    }

    private boolean checkGuess(String name, String password, ClientAddress source) throws InterruptedException {
        LoginThrottle.Attempt attempt =
                throttle.begin(source, countedName(name), () -> false).orElseThrow(Logins::tooManyWaiting);
        try {
            boolean isRight = users.accepts(name, password, source).join();
            TimeUnit.NANOSECONDS.sleep(attempt.delay(isRight).toNanos());
            return isRight;
        } finally {
            attempt.end();
        }
    }

    public static PenstockException tooManyWaiting() {
        return new PenstockException(
                ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES,
                "Too many passwords from this address are waiting for their answer, so this one was not checked."
                        + " Try again in a moment. If the address is a proxy's, add it to trusted_proxies in the config");
    }
}

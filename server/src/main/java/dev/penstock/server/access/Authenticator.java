package dev.penstock.server.access;

import static dev.penstock.spi.ErrorCode.AUTHENTICATION_FAILED;
import static dev.penstock.spi.ErrorCode.REQUIRED_PASSWORD;
import static java.util.stream.Collectors.toMap;

import dev.penstock.PenstockException;
import dev.penstock.spi.User;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Checks user names and passwords against the config. An empty name means {@code default}. */
public final class Authenticator {
    private final Map<String, Account> accounts;
    private final boolean configured;
    private final Map<String, CachedPasswordCheck> slowChecks = new ConcurrentHashMap<>();
    private final PasswordHashQueue queue = new PasswordHashQueue(work -> {
        Thread thread = new Thread(work, "penstock-passwords");
        thread.setDaemon(true);
        thread.start();
    });

    public Authenticator(AccessConfig config) {
        accounts = config.accountsOrDefault().stream()
                .collect(toMap(account -> account.user().name(), account -> account));
        configured = !config.accounts().isEmpty();
    }

    public Optional<User> find(String name) {
        return account(name).map(Account::user);
    }

    private Optional<Account> account(String name) {
        return Optional.ofNullable(accounts.get(name.isEmpty() ? User.DEFAULT.name() : name));
    }

    /**
     * Whether this attempt could reveal a password, and so must be throttled. An empty password is no guess: browsers
     * and some clients always send their first request without one.
     */
    public boolean isGuess(String password) {
        return configured && !password.isEmpty();
    }

    /** Whether the password is right. The future is already complete unless a slow hash is needed. */
    public CompletableFuture<Boolean> accepts(String name, String password, ClientAddress source) {
        Account account = account(name).orElse(null);
        if (account == null || !account.password().isSlow() || password.isEmpty()) {
            return CompletableFuture.completedFuture(
                    account != null && account.password().matches(password));
        }
        return slowChecks
                .computeIfAbsent(account.user().name(), unused -> new CachedPasswordCheck(account.password()::matches))
                .accepts(password, queue, source.site() + " " + account.user().name());
    }

    /** The error for a failed sign-in. It leaves the name out, since people sometimes type the password there. */
    public PenstockException refusal(String name, String password) {
        if ((name.isEmpty() || name.equals(User.DEFAULT.name())) && password.isEmpty()) {
            return new PenstockException(REQUIRED_PASSWORD, "This server needs a user and a password");
        }
        return new PenstockException(
                AUTHENTICATION_FAILED,
                configured
                        ? "The password is wrong, or there is no such user"
                        : "The server's config has no users. Connect as default, with no password");
    }
}

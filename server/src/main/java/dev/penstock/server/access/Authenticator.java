package dev.penstock.server.access;

import static dev.penstock.spi.ErrorCode.AUTHENTICATION_FAILED;
import static dev.penstock.spi.ErrorCode.REQUIRED_PASSWORD;
import static java.util.stream.Collectors.toMap;

import com.google.common.cache.CacheBuilder;
import dev.penstock.PenstockException;
import dev.penstock.spi.Account;
import dev.penstock.spi.PasswordHash;
import dev.penstock.spi.StoredAccounts;
import dev.penstock.spi.User;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Checks user names and passwords against the config, and then against the users of CREATE USER. An empty name means {@code default}. */
public final class Authenticator {
    private static final int MOST_CACHED_PASSWORDS = 100_000;

    private final Map<String, Account> accounts;
    private final boolean configured;
    private final StoredAccounts stored;
    private final boolean isOnLoopback;

    /** By the hash, so that a changed password is never answered from the cache. */
    private final Map<PasswordHash, CachedPasswordCheck> slowChecks = CacheBuilder.newBuilder()
            .maximumSize(MOST_CACHED_PASSWORDS)
            .<PasswordHash, CachedPasswordCheck>build()
            .asMap();

    private final PasswordHashQueue queue = new PasswordHashQueue(work -> {
        Thread thread = new Thread(work, "penstock-passwords");
        thread.setDaemon(true);
        thread.start();
    });

    public Authenticator(AccessConfig config, StoredAccounts stored) {
        this.stored = stored;
        isOnLoopback = config.listenAddress().isLoopbackAddress();
        accounts = config.accountsOrDefault().stream()
                .collect(toMap(account -> account.user().name(), account -> account));
        configured = !config.accounts().isEmpty();
    }

    /** Ask before {@link #accepts}. Afterwards the name may belong to a new user, whose password was not checked. */
    public Optional<User> find(String name) {
        return account(name).map(Account::user);
    }

    /** As {@link #find}. */
    public Optional<Account> account(String name) {
        String given = name.isEmpty() ? User.DEFAULT.name() : name;
        return Optional.ofNullable(accounts.get(given)).or(() -> stored.find(given));
    }

    private boolean hasUsers() {
        return configured || !stored.isEmpty();
    }

    /**
     * Whether this attempt could reveal a password, and so must be throttled. An empty password is no guess: browsers
     * and some clients always send their first request without one.
     */
    public boolean isGuess(String password) {
        return !password.isEmpty() && hasUsers();
    }

    /** Whether the password is right, and the user may sign in from there. A user without a password may do so only while the server listens on loopback. The future is already complete unless a slow hash is needed. */
    public CompletableFuture<Boolean> accepts(String name, String password, ClientAddress source) {
        Account account = admitted(name, source).orElse(null);
        if (account == null || !account.password().isSlow() || password.isEmpty()) {
            return CompletableFuture.completedFuture(
                    account != null && account.password().matches(password));
        }
        return slowChecks
                .computeIfAbsent(account.password(), unused -> new CachedPasswordCheck(account.password()::matches))
                .accepts(password, queue, source.site() + " " + account.user().name());
    }

    /** The account of that name, if it may sign in from there now. */
    Optional<Account> admitted(String name, ClientAddress source) {
        return account(name)
                .filter(found -> found.admits().test(source.address()) && (isOnLoopback || !found.lacksPassword()));
    }

    /** The error for a failed sign-in. It leaves the name out, since people sometimes type the password there. */
    public PenstockException refusal(String name, String password) {
        if ((name.isEmpty() || name.equals(User.DEFAULT.name())) && password.isEmpty()) {
            return new PenstockException(REQUIRED_PASSWORD, "This server needs a user and a password");
        }
        return new PenstockException(
                AUTHENTICATION_FAILED,
                hasUsers()
                        ? "The password is wrong, or there is no such user"
                        : "The server's config has no users. Connect as default, with no password");
    }
}

package dev.penstock.server.access;

import static dev.penstock.internal.error.ErrorCode.AUTHENTICATION_FAILED;
import static dev.penstock.internal.error.ErrorCode.REQUIRED_PASSWORD;
import static java.util.stream.Collectors.toMap;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.govern.User;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Tells whom a name and a password stand for. */
public final class Users {
    private final Map<String, Account> accounts;
    private final boolean configured;
    private final Map<String, SlowCheck> slowChecks = new ConcurrentHashMap<>();
    private final HashQueue queue = new HashQueue();

    public Users(AccessConfig config) {
        accounts = config.accountsOrDefault().stream()
                .collect(toMap(account -> account.user().name(), account -> account));
        configured = !config.accounts().isEmpty();
    }

    /** No error repeats the name, where a password may have been typed. An empty name means {@code default}. */
    public User signIn(String name, String password) {
        String userName = name.isEmpty() ? User.DEFAULT.name() : name;
        Account account = accounts.get(userName);
        if (account != null && accepts(account, password)) {
            return account.user();
        }
        if (userName.equals(User.DEFAULT.name()) && password.isEmpty()) {
            throw new PenstockException(REQUIRED_PASSWORD, "This server needs a user and a password");
        }
        throw new PenstockException(
                AUTHENTICATION_FAILED,
                configured
                        ? "The password is wrong, or there is no such user"
                        : "The server's config has no users. Connect as default, with no password");
    }

    private boolean accepts(Account account, String password) {
        PasswordHash hash = account.password();
        return (hash.isSlow() && !password.isEmpty())
                ? slowChecks
                        .computeIfAbsent(account.user().name(), name -> new SlowCheck(hash::matches))
                        .accepts(password, queue)
                : hash.matches(password);
    }
}

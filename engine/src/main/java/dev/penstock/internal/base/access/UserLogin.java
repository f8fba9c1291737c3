package dev.penstock.internal.base.access;

import java.net.InetAddress;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/**
 * How a user signs in, and what a new session of the user starts with.
 *
 * @param validUntil in seconds since 1970, or 0 for ever
 * @param defaultDatabase empty for {@code default}
 */
public record UserLogin(
        Password password, List<HostRule> hosts, long validUntil, RoleSet<UUID> defaultRoles, String defaultDatabase) {
    public static final UserLogin OPEN = new UserLogin(Password.NONE, List.of(HostRule.ANY), 0, RoleSet.everyone(), "");

    /**
     * A hashed password.
     *
     * @param type ClickHouse's name for the way in which it was given
     * @param hash what {@link PasswordHash#parseStored} reads
     */
    public record Password(String type, String hash) {
        public static final Password NONE = new Password("no_password", "");

        /** Without the hash. */
        @Override
        public String toString() {
            return type;
        }
    }

    public UserLogin withPassword(Password password) {
        return new UserLogin(password, hosts, validUntil, defaultRoles, defaultDatabase);
    }

    public UserLogin withHosts(List<HostRule> hosts) {
        return new UserLogin(password, hosts, validUntil, defaultRoles, defaultDatabase);
    }

    public UserLogin withValidUntil(long validUntil) {
        return new UserLogin(password, hosts, validUntil, defaultRoles, defaultDatabase);
    }

    public UserLogin withDefaultRoles(RoleSet<UUID> defaultRoles) {
        return new UserLogin(password, hosts, validUntil, defaultRoles, defaultDatabase);
    }

    public UserLogin withDefaultDatabase(String defaultDatabase) {
        return new UserLogin(password, hosts, validUntil, defaultRoles, defaultDatabase);
    }

    public boolean admits(InetAddress client, Instant now) {
        return (validUntil == 0 || now.getEpochSecond() <= validUntil)
                && hosts.stream().anyMatch(rule -> rule.admits(client));
    }
}

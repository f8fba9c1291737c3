package dev.penstock.internal.meta.catalog;

import dev.penstock.internal.base.access.RoleSet;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.User;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A statement that was given ON CLUSTER. Each node runs its tasks in the order of their numbers.
 *
 * @param statement its bytes, one a character
 * @param tables those that nodes share, and that one of them has already run it on
 * @param origin absent in a task that an earlier release entered
 * @param killed whether KILL has ended it. A node then reports that it was cancelled, once it no longer works on it
 */
public record DdlTask(
        UUID id,
        long number,
        String statement,
        String database,
        Map<String, String> settings,
        List<UUID> hosts,
        Map<UUID, Result> results,
        Set<UUID> tables,
        long changedMillis,
        @Nullable Origin origin,
        boolean killed) {
    /**
     * Who sent the statement, under which id, and when.
     *
     * @param userId absent in a task that an earlier release entered
     * @param roles the current ones, and absent likewise
     */
    public record Origin(
            String user,
            String queryId,
            long millis,
            @Nullable UUID userId,
            @Nullable RoleSet<UUID> roles) {
        public User sender() {
            return userId == null ? new User(user, false) : new User(user, false, userId);
        }
    }

    /** A success has no code. */
    public record Result(@Nullable ErrorCode code, String error) {
        public static final Result SUCCESS = new Result(null, "");

        /** The error's number, or 0. */
        public long status() {
            return code == null ? 0 : code.number();
        }
    }

    public Origin originOrDefault() {
        return origin == null ? new Origin(User.DEFAULT.name(), id.toString(), changedMillis, null, null) : origin;
    }

    public DdlTask asKilled() {
        return new DdlTask(
                id, number, statement, database, settings, hosts, results, tables, changedMillis, origin, true);
    }

    public boolean awaits(UUID host) {
        return hosts.contains(host) && !results.containsKey(host);
    }

    public boolean isFinished() {
        return hosts.stream().noneMatch(this::awaits);
    }

    /** Adds the node to those that must run the task, or removes it if it is among them. */
    public DdlTask withHostToggled(UUID host) {
        List<UUID> changed = new ArrayList<>(hosts);
        if (!changed.remove(host)) {
            changed.add(host);
        }
        return new DdlTask(
                id, number, statement, database, settings, changed, results, tables, changedMillis, origin, killed);
    }

    public DdlTask with(UUID host, Result result, List<UUID> shared, Instant now) {
        Map<UUID, Result> more = new TreeMap<>(results);
        more.put(host, result);
        Set<UUID> done = new TreeSet<>(tables);
        done.addAll(shared);
        return new DdlTask(
                id, number, statement, database, settings, hosts, more, done, now.toEpochMilli(), origin, killed);
    }

    /** Without the statement, which may hold a secret. */
    @Override
    public String toString() {
        return "Task " + number;
    }
}

package dev.penstock.spi;

import java.time.ZoneId;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The zone of the times whose type names none. It is the server's, except on a thread that plans a session's query, or
 * parses or prints its values. So whatever is stored, such as a key, is computed in the server's zone unless code asks for
 * another.
 */
public final class TimeZones {
    /** The server's zone unless it is configured, whatever the machine's own zone is. */
    public static final ZoneId UTC = ZoneId.of("UTC");

    private static final ThreadLocal<@Nullable ZoneId> SCOPED = new ThreadLocal<>();
    private static volatile ZoneId server = UTC;

    /** Gives the thread its earlier zone back. */
    public interface Scope extends AutoCloseable {
        @Override
        void close();
    }

    private TimeZones() {}

    /** Holds for the whole process, and comes before an engine is opened. */
    public static void setServer(ZoneId zone) {
        server = zone;
    }

    public static ZoneId server() {
        return server;
    }

    public static ZoneId current() {
        ZoneId scoped = SCOPED.get();
        return scoped == null ? server : scoped;
    }

    /** Whether times may read differently on this thread than in what the server stores. */
    public static boolean differsFromServer() {
        return !areSame(current(), server);
    }

    /** UTC has several names. */
    public static boolean areSame(ZoneId first, ZoneId second) {
        return first.equals(second) || first.getRules().equals(second.getRules());
    }

    /** Whether data was stored in the server's zone. Releases that recorded no zone ran in UTC. */
    public static boolean isServers(@Nullable String recorded) {
        return areSame(recorded == null ? UTC : ZoneId.of(recorded), server);
    }

    public static Scope enter(ZoneId zone) {
        ZoneId outer = SCOPED.get();
        SCOPED.set(zone);
        return () -> SCOPED.set(outer);
    }

    public static <T> T within(ZoneId zone, Supplier<T> work) {
        try (Scope unused = enter(zone)) {
            return work.get();
        }
    }

    public static <T> T withinServers(Supplier<T> work) {
        return within(server, work);
    }
}

package dev.penstock.spi;

import java.time.Duration;
import java.util.Optional;

/** The connection to the client that sent a statement. A watchdog thread calls it, not the statement's own thread. */
public interface ClientConnection {
    /** A caller in the same process, which never disconnects. */
    ClientConnection LOCAL = () -> false;

    boolean hasDisconnected();

    /** Who is at the other end. The statement's own thread asks, before the statement runs. */
    default ClientInfo info() {
        return ClientInfo.LOCAL;
    }

    /** Whether the client has called its statement off. That ends a statement of any kind. */
    default boolean hasCancelled() {
        return false;
    }

    /** Present for a client of the native protocol. */
    default Optional<BlockChannel> blocks() {
        return Optional.empty();
    }

    /** Hangs up if the statement is waiting for the client to send or to read, so that the wait fails. */
    default void stopWaiting() {}

    /** Tells the client how far its statement is, unless it was told less than the interval ago. It never blocks. */
    default void showProgress(QueryProgress progress, Duration interval) {}
}

package dev.penstock.internal.govern;

import java.time.Duration;

/** The connection to the client that sent a statement. A watchdog thread calls it, not the statement's own thread. */
public interface Client {
    /** A caller in the same process, which never disconnects. */
    Client LOCAL = new Client() {
        @Override
        public boolean hasLeft() {
            return false;
        }

        @Override
        public void stopWaiting() {}
    };

    boolean hasLeft();

    /** Hangs up if the statement is waiting for the client to send or to read, so that the wait fails. */
    void stopWaiting();

    /** Tells the client how far its statement is, unless it was told less than the interval ago. It never blocks. */
    default void showProgress(QueryProgress progress, Duration interval) {}
}

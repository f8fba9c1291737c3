package dev.penstock.internal.govern;

import java.time.Duration;

/** The other end of a statement. Another thread than the statement's calls these. */
public interface Client {
    /** One in the same process, which never leaves. */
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

    /** Tells the client how far its job is, unless it was told less than the interval ago. It never blocks. */
    default void showProgress(Job job, Duration interval) {}
}

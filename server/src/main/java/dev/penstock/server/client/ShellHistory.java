package dev.penstock.server.client;

import dev.penstock.internal.print.Secrets;
import java.time.Instant;
import org.jline.reader.impl.history.DefaultHistory;

/** The history of entries, less those that may hold a secret, which must not reach the file. */
final class ShellHistory extends DefaultHistory {
    @Override
    public void add(Instant time, String entry) {
        if (Secrets.hideIn(entry).equals(entry)) {
            super.add(time, entry);
        }
    }
}

package dev.penstock.server.client;

import dev.penstock.internal.sql.print.SecretMasking;
import java.time.Instant;
import org.jline.reader.impl.history.DefaultHistory;

/** The shell's history. Input that may hold a secret is left out, so that it never reaches the history file. */
final class ShellHistory extends DefaultHistory {
    @Override
    public void add(Instant time, String entry) {
        if (SecretMasking.hideIn(entry).equals(entry)) {
            super.add(time, entry);
        }
    }
}

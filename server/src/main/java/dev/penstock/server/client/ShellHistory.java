package dev.penstock.server.client;

import java.time.Instant;
import java.util.regex.Pattern;
import org.jline.reader.impl.history.DefaultHistory;

/** The history of entries, less those that may hold a secret, which must not reach the file. */
final class ShellHistory extends DefaultHistory {
    private static final Pattern SECRET =
            Pattern.compile("password|secret|jaas|key_pem|private key|://[^/\\s]*:[^/\\s]*@", Pattern.CASE_INSENSITIVE);

    @Override
    public void add(Instant time, String entry) {
        if (!SECRET.matcher(entry).find()) {
            super.add(time, entry);
        }
    }
}

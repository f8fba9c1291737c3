package dev.penstock.spi;

import java.io.InputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One statement to run.
 *
 * @param text the statement, and after it the data of an INSERT; it is read only as far as it is needed
 * @param database the current database for this statement, in place of the session's
 * @param settings values for this statement, over the session's
 * @param defaultFormat the result's format where the statement has no FORMAT clause
 * @param readOnly whether a statement that changes tables is refused
 * @param roles the current roles for this statement, in place of the session's, unless it is empty
 */
public record StatementRequest(
        InputStream text,
        @Nullable String database,
        Map<String, String> settings,
        String defaultFormat,
        boolean readOnly,
        Caller caller,
        List<String> roles) {
    public StatementRequest(
            InputStream text,
            @Nullable String database,
            Map<String, String> settings,
            String defaultFormat,
            boolean readOnly,
            Caller caller) {
        this(text, database, settings, defaultFormat, readOnly, caller, List.of());
    }
}

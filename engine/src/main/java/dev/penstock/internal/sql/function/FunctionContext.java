package dev.penstock.internal.sql.function;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.UserIdentity;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.spi.Caller;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** The context of the calling statement that functions can read: the time, the user, settings and dictionaries. */
public interface FunctionContext {
    /** The same instant for the whole statement. */
    Instant now();

    /** The minute of {@link #now}. A view's plan that reads only this can serve the other blocks of that minute. */
    default Instant currentMinute() {
        return now().truncatedTo(ChronoUnit.MINUTES);
    }

    /** Says that the plan has a constant that must be computed again for a view's next block. */
    default void preventCaching() {}

    /** False only for a statement's own query. Other text may be kept in a definition, and shown to other users. */
    default boolean isStoredText() {
        return true;
    }

    String currentDatabase();

    Caller caller();

    /** The user whom {@code currentUser()} names. In the condition of a row policy, that is the user whom it restricts. */
    default UserIdentity identity() {
        return UserIdentity.of(caller().user().name());
    }

    Settings settings();

    /** For the functions that write a format. */
    default SchemaSources schemas() {
        throw PenstockException.unsupported("Writing a format in a key, an index or a TTL");
    }

    /** The name is as a query gives it, with or without a database. */
    Dictionary dictionary(String name);

    /** The value of a constant term, boxed as {@link Column} describes. */
    @Nullable
    Object evaluate(Term term);

    /** Whether new aggregate states get the layouts of Penstock 0.1. */
    default boolean makesLegacyStates() {
        return settings().get(QuerySettings.LEGACY_STATES);
    }
}

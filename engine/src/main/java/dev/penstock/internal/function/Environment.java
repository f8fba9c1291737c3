package dev.penstock.internal.function;

import dev.penstock.internal.govern.Caller;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.setting.Settings;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The context of the calling statement that functions can read: the time, the user, settings and dictionaries. */
public interface Environment {
    /** The same instant for the whole statement. */
    Instant now();

    String currentDatabase();

    Caller caller();

    Settings settings();

    /** The name is as a query gives it, with or without a database. */
    Dictionary dictionary(String name);

    /** The value of a constant term, boxed as {@link Column} describes. */
    @Nullable
    Object evaluate(Term term);
}

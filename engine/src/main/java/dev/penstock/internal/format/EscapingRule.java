package dev.penstock.internal.format;

import java.util.Locale;

/** How CustomSeparated and Regexp spell a value: as TSV, Values, CSV, JSON or TSVRaw does. */
public enum EscapingRule {
    ESCAPED,
    QUOTED,
    CSV,
    JSON,
    RAW;

    /** By the word that a setting holds. */
    public static EscapingRule named(String word) {
        return valueOf(word.toUpperCase(Locale.ROOT));
    }
}

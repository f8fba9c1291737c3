package dev.penstock.internal.ingest.config;

import dev.penstock.internal.base.setting.Settings;
import java.util.Locale;

/** What becomes of a bad message. */
public enum ErrorMode {
    /** It holds its partition. */
    DEFAULT,
    /** One that cannot be decoded gives a row of defaults. One that fails in a view holds its partition. */
    STREAM,
    DEAD_LETTER_QUEUE;

    static ErrorMode of(Settings settings) {
        return valueOf(settings.get(KafkaSettings.ERROR_MODE).toUpperCase(Locale.ROOT));
    }
}

package dev.penstock.internal.ingest.config;

/** What becomes of a bad message. */
public enum ErrorMode {
    /** It holds its partition. */
    DEFAULT,
    /** One that cannot be decoded gives a row of defaults. One that fails in a view holds its partition. */
    STREAM,
    DEAD_LETTER_QUEUE
}

package dev.penstock.internal.format;

import static dev.penstock.internal.error.ErrorCode.UNKNOWN_FORMAT;

import dev.penstock.internal.error.PenstockException;

/** Finds formats by name. A name that is unknown is UNKNOWN_FORMAT. */
public final class Formats {
    private Formats() {}

    public static InputFormat input(String name) {
        throw new PenstockException(UNKNOWN_FORMAT, "Unknown format " + name);
    }

    public static OutputFormat output(String name) {
        throw new PenstockException(UNKNOWN_FORMAT, "Unknown format " + name);
    }
}

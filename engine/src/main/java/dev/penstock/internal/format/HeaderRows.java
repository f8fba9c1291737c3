package dev.penstock.internal.format;

/**
 * The header rows of a format: none, the column names ({@code WithNames}), or names and types
 * ({@code WithNamesAndTypes}).
 */
public enum HeaderRows {
    NONE(""),
    NAMES("WithNames"),
    NAMES_AND_TYPES("WithNamesAndTypes");

    private final String suffix;

    HeaderRows(String suffix) {
        this.suffix = suffix;
    }

    /** How the name of a format with this header ends. */
    public String suffix() {
        return suffix;
    }
}

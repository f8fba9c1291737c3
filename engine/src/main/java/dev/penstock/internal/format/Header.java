package dev.penstock.internal.format;

/** The rows that come before the data in some formats. */
public enum Header {
    NONE(""),
    NAMES("WithNames"),
    NAMES_AND_TYPES("WithNamesAndTypes");

    private final String suffix;

    Header(String suffix) {
        this.suffix = suffix;
    }

    /** How the name of a format with this header ends. */
    public String suffix() {
        return suffix;
    }
}

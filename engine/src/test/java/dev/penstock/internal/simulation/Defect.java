package dev.penstock.internal.simulation;

/** A safeguard taken away, from outside the product, to show that the simulation notices. */
enum Defect {
    NONE(""),
    FILES_NOT_SYNCED(""),
    DIRECTORIES_NOT_SYNCED(""),
    POSITIONS_NOT_CHECKED("/positions/"),
    PARTS_NOT_CHECKED("/parts/"),
    WRITER_NOT_CHECKED("/writers/");

    private final String uncheckedPrefix;

    Defect(String uncheckedPrefix) {
        this.uncheckedPrefix = uncheckedPrefix;
    }

    boolean skipsVersionOf(String path) {
        return !uncheckedPrefix.isEmpty() && path.startsWith(uncheckedPrefix);
    }
}

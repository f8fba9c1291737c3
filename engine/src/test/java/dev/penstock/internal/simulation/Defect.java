package dev.penstock.internal.simulation;

/** A safeguard taken away, from outside the product, to show that the simulation notices. */
enum Defect {
    NONE(""),
    FILES_NOT_SYNCED(""),
    DIRECTORIES_NOT_SYNCED(""),
    POSITIONS_NOT_CHECKED("/positions/"),
    PARTS_NOT_CHECKED("/parts/"),
    WRITER_NOT_CHECKED("/writers/"),
    HEAD_NOT_CHECKED("/(head|log/)");

    private final String uncheckedPaths;

    Defect(String uncheckedPaths) {
        this.uncheckedPaths = uncheckedPaths;
    }

    boolean skipsVersionOf(String path) {
        return !uncheckedPaths.isEmpty() && path.matches(uncheckedPaths + ".*");
    }
}

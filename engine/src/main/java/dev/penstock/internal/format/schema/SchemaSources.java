package dev.penstock.internal.format.schema;

import java.nio.file.Path;

/** The places that one node reads schemas from. Many threads may use them at once. */
public record SchemaSources(SchemaFiles files, Registries registries) {
    /** A schema of real use has some kilobytes. */
    static final int MAXIMUM_MEBIBYTES = 8;

    static final int MAXIMUM_BYTES = MAXIMUM_MEBIBYTES << 20;

    public SchemaSources(Path directory) {
        this(new SchemaFiles(directory), new Registries());
    }
}

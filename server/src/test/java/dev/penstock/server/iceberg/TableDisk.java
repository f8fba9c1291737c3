package dev.penstock.server.iceberg;

import dev.penstock.sandbox.S3Sandbox;
import dev.penstock.server.testing.Lake;

/** Where the parts of a test's Iceberg table lie. */
enum TableDisk {
    LOCAL,
    S3;

    /** For a new table. */
    String settings() {
        return this == LOCAL ? "iceberg = 1" : "iceberg = 1, disk = " + S3Sandbox.disk(Lake.newPrefix());
    }
}

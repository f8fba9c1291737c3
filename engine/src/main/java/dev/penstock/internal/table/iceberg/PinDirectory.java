package dev.penstock.internal.table.iceberg;

import dev.penstock.spi.iceberg.IcebergSnapshot;

/** The place for the manifests of one pin. The pin is in the store before the first is written, and until the last is deleted. */
interface PinDirectory extends IcebergSnapshot.MetadataDirectory {
    void delete();
}

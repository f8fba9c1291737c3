package dev.penstock.internal.parts.s3;

import dev.penstock.internal.meta.catalog.Table;

/** The disk in object storage to which a new part goes. The table need not be in the store yet. */
public record UploadTarget(Table table, String disk) {}

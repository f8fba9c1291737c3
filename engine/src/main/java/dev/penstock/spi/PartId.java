package dev.penstock.spi;

import java.util.UUID;

/** Names the file of a part. */
public record PartId(UUID table, UUID part) {}

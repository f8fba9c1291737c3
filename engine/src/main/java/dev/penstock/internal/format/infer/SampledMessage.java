package dev.penstock.internal.format.infer;

import dev.penstock.internal.base.column.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * A message of a sample.
 *
 * @param schemaHeader the value of the header that names its schema in a registry, if it has one
 */
public record SampledMessage(String topic, @Nullable Bytes schemaHeader, Bytes value) {}

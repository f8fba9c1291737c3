package dev.penstock.internal.format;

import dev.penstock.internal.type.Type;

/**
 * A column that a decoder fills.
 *
 * @param hasDefault whether the column has a DEFAULT expression, so that the decoder must say where it was left out
 */
public record InputField(String name, Type type, boolean hasDefault) {}

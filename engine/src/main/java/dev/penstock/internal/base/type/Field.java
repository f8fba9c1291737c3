package dev.penstock.internal.base.type;

/** The name and type of a column. */
public record Field(String name, Type type) {}

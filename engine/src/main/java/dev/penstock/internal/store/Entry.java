package dev.penstock.internal.store;

public record Entry(String path, String value, long version) {}

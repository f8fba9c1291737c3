package dev.penstock.internal.catalog;

import java.util.UUID;

/**
 * Where a store stands. Every commit moves it, so all commits of all nodes have one order.
 *
 * @param commit the number of the last one
 */
public record Head(UUID store, long commit) {}

/**
 * The values and interfaces that the engine shares with the server: requests, users, limits, error codes, and what a
 * node needs to reach ZooKeeper and its peers. Nothing here depends on {@code dev.penstock.internal}. It is not part of
 * the Java API, and may change in any release.
 */
@NullMarked
package dev.penstock.spi;

import org.jspecify.annotations.NullMarked;

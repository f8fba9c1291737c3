/** Writes messages to a topic, for trying things out. */
@NullMarked
package dev.penstock.server.produce;

import org.jspecify.annotations.NullMarked;

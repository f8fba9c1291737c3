/** Confluent's framing, in which a message starts with a zero byte and the id of its schema in a registry. */
@NullMarked
package dev.penstock.internal.format.confluent;

import org.jspecify.annotations.NullMarked;

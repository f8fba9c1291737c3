/** A block of messages, from their decoding to their way through the views. */
@NullMarked
package dev.penstock.internal.ingest.block;

import org.jspecify.annotations.NullMarked;

/** What the decoders share: the rows being filled, headers, and the reading of messages and streams. */
@NullMarked
package dev.penstock.internal.format.input;

import org.jspecify.annotations.NullMarked;

/** Decoders for the JSON formats. */
@NullMarked
package dev.penstock.internal.format.json;

import org.jspecify.annotations.NullMarked;

/** Encoders for the text formats. */
@NullMarked
package dev.penstock.internal.format.output;

import org.jspecify.annotations.NullMarked;

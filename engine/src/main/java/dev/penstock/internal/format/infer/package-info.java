/** From a sample of messages to their format and their columns. */
@NullMarked
package dev.penstock.internal.format.infer;

import org.jspecify.annotations.NullMarked;

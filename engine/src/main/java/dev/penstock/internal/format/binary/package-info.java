/** What the binary formats share: reading and writing bytes, and putting numbers into columns of any type. */
@NullMarked
package dev.penstock.internal.format.binary;

import org.jspecify.annotations.NullMarked;

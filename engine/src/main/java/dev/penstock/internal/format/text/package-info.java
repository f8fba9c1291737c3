/** Single values to and from text. Every text format, and every conversion in SQL, goes through here. */
@NullMarked
package dev.penstock.internal.format.text;

import org.jspecify.annotations.NullMarked;

/** Decoders for the formats whose values stand between delimiters: CSV, TSV, TSKV, Values and whole lines. */
@NullMarked
package dev.penstock.internal.format.delimited;

import org.jspecify.annotations.NullMarked;

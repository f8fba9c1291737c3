/** Conversions between types, as CAST makes them. Functions, inserts and unions all convert through here. */
@NullMarked
package dev.penstock.internal.function.cast;

import org.jspecify.annotations.NullMarked;

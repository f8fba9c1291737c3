/** Conversions between types, as CAST makes them. Functions, inserts and unions all convert through here. */
@NullMarked
package dev.penstock.internal.sql.function.cast;

import org.jspecify.annotations.NullMarked;

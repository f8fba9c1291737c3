/** Writes syntax trees back as text: canonical SQL, which the parser reads back, and the names of result columns. */
@NullMarked
package dev.penstock.internal.sql.print;

import org.jspecify.annotations.NullMarked;

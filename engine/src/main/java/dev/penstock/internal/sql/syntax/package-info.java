/** Statements as they were written: names are not resolved, and expressions have no types. */
@NullMarked
package dev.penstock.internal.sql.syntax;

import org.jspecify.annotations.NullMarked;

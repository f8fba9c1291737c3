/** Statements as they were written: names are not resolved, and expressions have no types. */
@NullMarked
package dev.penstock.internal.syntax;

import org.jspecify.annotations.NullMarked;

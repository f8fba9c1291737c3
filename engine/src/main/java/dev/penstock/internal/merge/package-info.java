/** Joins neighbouring parts into larger ones. */
@NullMarked
package dev.penstock.internal.merge;

import org.jspecify.annotations.NullMarked;

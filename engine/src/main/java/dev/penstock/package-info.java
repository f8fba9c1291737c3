/** Penstock as a library. Start at {@link dev.penstock.Penstock}. Every package below this one may change in any release. */
@NullMarked
package dev.penstock;

import org.jspecify.annotations.NullMarked;

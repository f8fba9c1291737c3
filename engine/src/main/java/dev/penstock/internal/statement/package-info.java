/** Runs statements. */
@NullMarked
package dev.penstock.internal.statement;

import org.jspecify.annotations.NullMarked;

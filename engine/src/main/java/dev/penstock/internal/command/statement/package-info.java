/** Runs statements. */
@NullMarked
package dev.penstock.internal.command.statement;

import org.jspecify.annotations.NullMarked;

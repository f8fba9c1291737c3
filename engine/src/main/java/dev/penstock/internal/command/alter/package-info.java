/** Changes to tables that already hold rows. Each statement is one commit, so one that fails changes nothing. */
@NullMarked
package dev.penstock.internal.command.alter;

import org.jspecify.annotations.NullMarked;

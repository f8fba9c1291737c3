/** Refreshable materialized views: when they are due, and running them. */
@NullMarked
package dev.penstock.internal.command.refresh;

import org.jspecify.annotations.NullMarked;

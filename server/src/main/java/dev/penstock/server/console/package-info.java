/** The console's files. It is a client like any other, so it has no routes of its own beside them. */
@NullMarked
package dev.penstock.server.console;

import org.jspecify.annotations.NullMarked;

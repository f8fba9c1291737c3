/** The engine's side of the native protocol: the blocks of results, of INSERTs and of external tables, and its settings. */
@NullMarked
package dev.penstock.internal.command.protocol;

import org.jspecify.annotations.NullMarked;

/** DDL: checks definitions, and commits changes to the catalog. */
@NullMarked
package dev.penstock.internal.command.define;

import org.jspecify.annotations.NullMarked;

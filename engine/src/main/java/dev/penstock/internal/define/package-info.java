/** DDL: checks definitions, and commits changes to the catalog. */
@NullMarked
package dev.penstock.internal.define;

import org.jspecify.annotations.NullMarked;

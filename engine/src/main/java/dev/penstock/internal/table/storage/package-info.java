/** The table engines, each family with its implementation of Storage. */
@NullMarked
package dev.penstock.internal.table.storage;

import org.jspecify.annotations.NullMarked;

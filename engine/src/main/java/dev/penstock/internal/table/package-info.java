/** What each table engine's clause means. */
@NullMarked
package dev.penstock.internal.table;

import org.jspecify.annotations.NullMarked;

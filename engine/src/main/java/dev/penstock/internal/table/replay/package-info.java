/** What a replay reads, and how it commits the parts that no query sees yet. */
@NullMarked
package dev.penstock.internal.table.replay;

import org.jspecify.annotations.NullMarked;

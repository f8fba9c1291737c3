/** The one write path: from a block, through the views, to parts that one commit publishes. */
@NullMarked
package dev.penstock.internal.table.write;

import org.jspecify.annotations.NullMarked;

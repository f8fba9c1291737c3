/** The two layouts of a part's file, and the Iceberg types of columns. */
@NullMarked
package dev.penstock.internal.base.layout;

import org.jspecify.annotations.NullMarked;

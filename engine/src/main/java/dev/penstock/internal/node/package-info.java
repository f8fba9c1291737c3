/** The node that statements, streams and merges share, and its tables as the analyzer reads them. */
@NullMarked
package dev.penstock.internal.node;

import org.jspecify.annotations.NullMarked;

/** Decides who works on a table, within a node and between nodes. The commit's version checks keep the data right without it. */
@NullMarked
package dev.penstock.internal.table.lock;

import org.jspecify.annotations.NullMarked;

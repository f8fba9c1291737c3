/** The one way that anything changes: inserts, streams, merges and DDL all end in a commit made here. */
@NullMarked
package dev.penstock.internal.meta.commit;

import org.jspecify.annotations.NullMarked;
